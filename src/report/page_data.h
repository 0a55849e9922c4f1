#pragma once

#include <span>

#include "evaluate/diagnosis.h"
#include "report/embedded_pictures.h"

namespace haarvest {

struct DiagnosedDetector {
  std::string name;
  const Evaluation* evaluation = nullptr;
  Diagnosis diagnosis;
};

struct PageLimits {
  PictureBudget pictures;
  std::size_t false_candidates = 200'000;  ///< Of each detector. The strongest are kept.
};

/// The JSON that page/cases.js describes and reads. It is safe inside a script element.
std::string page_data(std::span<const DiagnosedDetector> detectors,
                      const std::vector<Scene>& scenes, const PictureReader& read,
                      const PageLimits& limits = {});

}  // namespace haarvest
