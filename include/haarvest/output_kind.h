#pragma once

#include <cstdint>

namespace haarvest {

/// What a file was written as. The command line lets an output replace only one of its own kind.
enum class OutputKind : std::uint8_t {
  kDetector,
  kClassifier,
  kCheckpoint,
  kCSource,
  kLabels,
  kResults,
  kReport,
  kSamples,    ///< A .vec file.
  kSceneList,  ///< The info file of generated scenes.
  kEvents,     ///< Crossings, entries and exits.
  // Pictures and videos, which hold their kind in their metadata.
  kDrawing,
  kRedacted,
  kCutout,  ///< An object's crop, or a generated sample.
};

}  // namespace haarvest
