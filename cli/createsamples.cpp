#include <cmath>

#include "base/errors.h"
#include "base/files.h"
#include "console.h"
#include "data_arguments.h"
#include "haarvest/media.h"
#include "image/warp.h"
#include "output.h"
#include "sample_files.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

class CreateSamplesAction final : public Action {
 public:
  void declare(Command& command) override {
    command.option("--img", image_, "A picture of the object, to be distorted");
    command.option("--info", info_,
                   "With -img and -bg, the info file to write; with -vec, the one to crop");
    command.option("--vec", vec_, "The .vec file to write; alone, the one to show");
    command.option("--bg", backgrounds_, "A list or folder of backgrounds");
    command.option("--num", options_.count, "Samples to make");
    command.option("-w", options_.size.width, "Their width");
    command.option("-h", options_.size.height, "Their height");
    command.option("--bgcolor", transparent_gray_, "The gray that is transparent");
    command.option("--bgthresh", transparent_range_, "And those this near it");
    command.flag("--inv", invert_, "Invert the object");
    command.flag("--randinv", invert_at_random_, "Invert it half the time");
    command.option("--maxidev", options_.brightness, "Limit of the brightness offset");
    command.option("--maxxangle", angles_[0], "Radians about the horizontal axis");
    command.option("--maxyangle", angles_[1], "Radians about the vertical axis");
    command.option("--maxzangle", angles_[2], "Radians within the picture");
    command.option("--maxscale", max_scale_,
                   "Largest pasted box over -w and -h; negative: what fits");
    command.option("--rngseed", options_.seed, "The random seed");
    command.flag("--pngoutput", png_, "Write scenes as PNG");
    command.optional_value("--show", "Draw a contact sheet beside the output");
  }

  Status run(const Command& command) override {
    require_range("-num", options_.count, 1, 1e7);
    require_range("-w", options_.size.width, 1, kMaxWindowSide);
    require_range("-h", options_.size.height, 1, kMaxWindowSide);
    require_range("-bgcolor", transparent_gray_, 0, 255);
    const double degree = radians(1);
    options_.tilt = std::min(std::abs(angles_[0]) / degree, 90.0);
    options_.swing = std::min(std::abs(angles_[1]) / degree, 90.0);
    options_.rotation = std::min(std::abs(angles_[2]) / degree, 360.0);
    options_.invert_chance = invert_at_random_ ? 0.5 : invert_ ? 1 : 0;
    options_.max_scale = max_scale_ < 0 ? 0 : std::max(max_scale_, 1.0);
    options_.fill = static_cast<std::uint8_t>(transparent_gray_);

    bool show = command.given("--show");
    std::vector<GrayImage> samples;
    if (!vec_.empty() && !(image_.empty() && info_.empty()))
      require_replaceable(vec_, OutputKind::kSamples);
    if (!image_.empty() && !vec_.empty()) {
      samples = save_vec(make_crops(object(), backgrounds(), read_picture, options_));
    } else if (!image_.empty() && !backgrounds_.empty() && !info_.empty()) {
      require_replaceable(info_, OutputKind::kSceneList);
      samples = paste_into_backgrounds();
    } else if (!info_.empty() && !vec_.empty()) {
      samples = save_vec(crop_boxes());
    } else {
      require_option(
          !vec_.empty(),
          "give -img and -vec; or -img, -bg and -info; or -info and -vec; or -vec alone");
      samples = read_vecs({vec_}, options_.size);
      show = true;
    }
    if (show) {
      const fs::path sheet = (vec_.empty() ? info_ : vec_).string() + ".png";
      require_replaceable(sheet, OutputKind::kDrawing, kind_of_picture);
      write_picture(contact_sheet(samples), sheet);
      say(fmt::format("The samples are drawn in {}.", sheet.string()));
    }
    return failed_ ? kFailed : kDone;
  }

 private:
  std::vector<Cutout> object() const {
    Cutout object = read_cutout(image_);
    bool visible = false;
    for (std::int64_t i = 0; i < object.gray.size().area(); ++i) {
      if (std::abs(object.gray.row(0)[i] - transparent_gray_) <= transparent_range_)
        object.alpha.row(0)[i] = 0;
      visible |= object.alpha.row(0)[i] > 0;
    }
    if (!visible)
      fail("{}: every pixel is within -bgthresh of -bgcolor, and so transparent; change those",
           image_.string());
    return {object};
  }

  std::vector<Scene> backgrounds() const {
    return backgrounds_.empty() ? std::vector<Scene>{}
                                : accept_what_there_is(read_backgrounds(backgrounds_));
  }

  std::vector<GrayImage> paste_into_backgrounds() {
    const std::vector<Scene> scenes = backgrounds();
    if (std::ssize(scenes) < options_.count) {
      say(fmt::format("-num is {}, but there are {}; making one scene of each.", options_.count,
                      counted(scenes.size(), "background")));
      options_.count = static_cast<int>(scenes.size());
    }
    std::vector<GrayImage> examples =
        write_scenes(object(), scenes, options_, info_, [&](std::size_t number, const Rect& box) {
          return fmt::format("{:04}_{:04}_{:04}_{:04}_{:04}.{}", number, box.x, box.y, box.width,
                             box.height, png_ ? "png" : "jpg");
        });
    say(fmt::format("Done. Created {}, listed in {}.", counted(options_.count, "scene"),
                    info_.string()));
    return examples;
  }

  /// A faulty entry is named and passed over, and makes the status non-zero.
  std::vector<GrayImage> crop_boxes() {
    const SceneSet set = read_annotations(
        info_, {.crops = Crops::kIfUnlabelled, .read_header = read_picture_header});
    for (const std::string& note : set.notes) say(note);
    failed_ = say_errors(set.problems) || !set.passed_over.empty();
    std::vector<GrayImage> crops;
    for (const Scene& scene : set.scenes) {
      if (std::ssize(crops) >= options_.count) break;
      try {
        const auto picture = scene.load(read_picture);
        for (const Rect& box : scene.objects(picture->size())) {
          if (intersect(box, picture->view().bounds()) != box) {
            say(fmt::format("{}: a box overhangs the picture, whose edge is extended",
                            scene.origin));
          }
          crops.push_back(crop_to(*picture, box, options_.size));
        }
      } catch (const Error& error) {
        failed_ = say_errors({error.what()});
      }
    }
    crops.resize(std::min<std::size_t>(crops.size(), options_.count));
    return crops;
  }

  std::vector<GrayImage> save_vec(std::vector<GrayImage> samples) const {
    write_vec(samples, vec_);
    say(fmt::format("Done. Created {} in {}.", counted(samples.size(), "sample"), vec_.string()));
    return samples;
  }

  fs::path image_;
  fs::path info_;
  fs::path vec_;
  fs::path backgrounds_;
  SampleOptions options_{.size = {24, 24}, .brightness = 40, .light = 0, .seed = 12345};
  int transparent_gray_ = 0;
  int transparent_range_ = 80;
  bool invert_ = false;
  bool invert_at_random_ = false;
  bool png_ = false;
  std::array<double, 3> angles_{1.1, 1.1, 0.5};
  double max_scale_ = -1;
  bool failed_ = false;
};

}  // namespace

Subcommand createsamples_command() {
  return {"createsamples", "Stand in for opencv_createsamples, with its flags",
          "  haarvest createsamples -info positives.txt -vec samples.vec -num 2000 -w 24 -h 24\n"
          "  haarvest createsamples -img logo.png -bg bg.txt -vec logo.vec -maxzangle 0.2",
          std::make_unique<CreateSamplesAction>(), true};
}

}  // namespace haarvest::cli
