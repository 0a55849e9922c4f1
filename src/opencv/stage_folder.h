#pragma once

#include <filesystem>
#include <optional>

#include "opencv/xml_write.h"
#include "propose/integral/pool.h"

namespace haarvest {

/// The folder of params.xml and stageN.xml files that opencv_traincascade keeps. Either trainer can
/// go on from what the other left.
class StageFolder {
 public:
  /// Throws Error, naming the differences, if the folder holds a run with other settings.
  StageFolder(std::filesystem::path folder, Size window, FeatureType type, OpenCvSettings settings);

  /// The features that the stage files' numbers refer to.
  static HaarOptions haar_options(const std::string& mode);

  /// The first stages, up to `most`; unset if there is none.
  std::optional<Cascade> read(int most) const;
  /// Writes the cascade's last stage, and params.xml with the first.
  void write_last_stage(const IntegralCascade& cascade) const;

 private:
  std::filesystem::path stage_file(std::size_t index) const;
  void require_same_settings() const;

  std::filesystem::path folder_;
  OpenCvSettings settings_;
  FeaturePool pool_;
};

}  // namespace haarvest
