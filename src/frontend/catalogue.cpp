#include "frontend/catalogue.h"

#include "classify/options.h"
#include "detect/options.h"
#include "track/options.h"
#include "train/options.h"

namespace haarvest {
namespace {

struct InputSpelling {
  std::string_view field;
  std::string_view value;
  std::string_view command_line;
  std::string_view python;
};

/// What says where the data is and how to read it. Each front end declares these in its own way.
constexpr InputSpelling kInputSpellings[] = {
    {"data.negatives", "", "--negatives", "negatives"},
    {"split", "", "--split", "split="},
    {"pictures", "", "--pictures", "pictures="},
    {"unlabelled", "background", "--unlabelled background", "unlabelled='background'"},
    {"crops", "always", "--whole-pictures", "whole_pictures=True"},
    {"output", "", "-o", "output"},
    {"regions", "", "--regions", "regions="},
    {"save_labels", "", "--save-labels", "save_labels="},
    {"label_format", "", "--label-format", "label_format="},
    {"frames", "", "--frames", "frames="},
    {"port", "", "--port", "port="},
    {"label", "", "--label", "label"},
    {"ignore", "", "--ignore", "ignore"},
    {"categories", "", "--categories", "categories"},
    {"idx_labels", "", "--labels", "labels"}};

}  // namespace

const std::vector<OptionSection>& option_catalogue() {
  static TrainOptions train;
  static DetectOptions detect;
  static TrackOptions track;
  static RecalibrateOptions recalibrate;
  static FitOptions fit;
  static const std::vector<OptionSection> sections{{"train", describe(train)},
                                                   {"detect", describe(detect)},
                                                   {"track", describe(track)},
                                                   {"recalibrate", describe(recalibrate)},
                                                   {"fit", describe(fit)}};
  return sections;
}

std::string spelt_for(FrontEnd front_end, std::string_view message) {
  return respell(
      message, [&](std::string_view field, std::string_view value) -> std::optional<std::string> {
        for (const InputSpelling& input : kInputSpellings) {
          if (input.field != field || input.value != value) continue;
          return std::string(front_end == FrontEnd::kPython ? input.python : input.command_line);
        }
        for (const OptionSection& section : option_catalogue()) {
          if (auto spelling = spell_field(section.options, field, value, front_end))
            return spelling;
        }
        return std::nullopt;
      });
}

}  // namespace haarvest
