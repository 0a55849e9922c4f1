#include <algorithm>

#include "base/errors.h"
#include "base/files.h"
#include "console.h"
#include "data_arguments.h"
#include "haarvest/media.h"
#include "output.h"
#include "sample_files.h"
#include "shared_options.h"
#include "subcommands.h"

namespace haarvest::cli {
namespace {

namespace fs = std::filesystem;

bool is_vec(const fs::path& file) { return lower_extension(file) == ".vec"; }

/// A whole picture keeps its transparency; a box of one is opaque.
void add_objects(const Scene& scene, std::vector<Cutout>& objects) {
  if (!scene.pixels && scene.annotations == std::vector<Annotation>{{0, 0, 1, 1, true}}) {
    return objects.push_back(read_cutout(scene.file));
  }
  const auto picture = scene.load(read_picture);
  for (const Rect& box : scene.objects(picture->size())) {
    const double shrink = std::min(512.0 / std::max(box.width, box.height), 1.0);
    const Size size{std::max(static_cast<int>(box.width * shrink), 1),
                    std::max(static_cast<int>(box.height * shrink), 1)};
    objects.push_back({crop_to(*picture, box, size), GrayImage(size, 255)});
  }
}

class SamplesAction final : public Action {
 public:
  void declare(Command& command) override {
    command
        .option("objects", inputs_,
                "Pictures of the object, folders, annotations, or .vec files to merge")
        .required();
    command.option("-o,--output", output_, "A folder for scenes or crops, or a .vec file");
    command.option("--backgrounds", backgrounds_, "Folders or lists of pictures to paste into");
    command.flag("--crops", crops_, "Write crops to the folder, even with backgrounds");
    command.option("--count", options_.count, "Samples to make");
    command.option("--size", options_.size,
                   "Of crops; in scenes, of the smallest box [from the object's shape]");
    command
        .option("--max-scale", options_.max_scale,
                "In scenes, the largest box over the smallest [what fits]")
        .automatic();
    command.option("--sheet", sheet_, "Draw a contact sheet");
    declare_set(command, annotations_);
    command.group("Distortion");
    command.option("--rotation", options_.rotation, "Degrees of turning within the picture");
    command.option("--perspective", options_.swing,
                   "Degrees of viewing from a side, and half that from above or below");
    command.option("--light", options_.light,
                   "Strength of gamma, contrast, shading, blur and noise");
    command.option("--invert", options_.invert_chance,
                   "Share of the copies with light and dark swapped");
    command.flag("--mirror", options_.mirror, "Mirror half of the copies");
    command.option("--seed", options_.seed, "The same seed gives the same samples");
    declare_threads(command, options_.threads);
  }

  Status run(const Command& command) override {
    require_option(!output_.empty() || !sheet_.empty(),
                   "name an output with -o, or a contact sheet with --sheet");
    for (const fs::path& input : inputs_) outputs_.protect(input);
    if (is_vec(output_)) {
      outputs_.add(output_, OutputKind::kSamples);
    } else if (!output_.empty()) {
      require_vacant(output_);
      folder_.emplace(output_);
    }
    add_drawing(sheet_, outputs_);
    options_.tilt = options_.swing / 2;
    const bool merging =
        std::all_of(inputs_.begin(), inputs_.end(), is_vec) && !command.given("--count");
    const std::vector<GrayImage> examples =
        merging ? save_crops(read_vecs(inputs_, options_.size)) : make_samples();
    if (folder_) folder_->commit();
    if (!sheet_.empty()) write_picture(contact_sheet(examples), sheet_);
    return kDone;
  }

 private:
  std::vector<GrayImage> make_samples() {
    std::vector<Cutout> objects;
    annotations_.vec_size = options_.size;
    if (annotations_.crops == Crops::kIfLikely) annotations_.crops = Crops::kIfUnlabelled;
    for (const fs::path& input : inputs_) {
      const SceneSet set = read_annotations(input, annotations_);
      protect(set, outputs_);
      for (const Scene& scene : accept(set)) add_objects(scene, objects);
    }
    SceneSet set;
    for (const fs::path& source : backgrounds_) set.append(read_backgrounds(source));
    protect(set, outputs_);
    const std::vector<Scene> backgrounds = accept(std::move(set));
    if (crops_ || backgrounds.empty() || !folder_) {
      return save_crops(make_crops(objects, backgrounds, read_picture, options_));
    }
    const fs::path info = output_ / "annotations.txt";
    std::vector<GrayImage> examples = write_scenes(
        objects, backgrounds, options_, folder_->temporary() / info.filename(),
        [](std::size_t number, const Rect&) { return fmt::format("{:05}.jpg", number); });
    say(fmt::format("Wrote {}, listed in {}.", counted(options_.count, "scene"), info.string()));
    return examples;
  }

  std::vector<GrayImage> save_crops(std::vector<GrayImage> crops) const {
    if (output_.empty()) return crops;
    if (!folder_) {
      write_vec(crops, output_);
    } else {
      for (std::size_t i = 0; i < crops.size(); ++i)
        write_picture(crops[i], folder_->temporary() / fmt::format("{:05}.png", i + 1),
                      OutputKind::kCutout);
    }
    say(fmt::format("Wrote {} of {} to {}.", counted(crops.size(), "sample"),
                    to_text(crops.front().size()), output_.string()));
    return crops;
  }

  std::vector<fs::path> inputs_;
  std::vector<fs::path> backgrounds_;
  fs::path output_;
  fs::path sheet_;
  Outputs outputs_{read_mark};
  std::optional<PendingFolder> folder_;
  bool crops_ = false;
  AnnotationOptions annotations_;
  SampleOptions options_;
};

}  // namespace

Subcommand samples_command() {
  return {"samples", "Make distorted copies of an object, or merge .vec files",
          "  haarvest samples logo.png --backgrounds photos/ -o scenes --sheet sheet.png\n"
          "  haarvest samples crops/ --count 1500 --size 24x24 -o samples.vec\n"
          "  haarvest samples a.vec b.vec -o all.vec",
          std::make_unique<SamplesAction>()};
}

}  // namespace haarvest::cli
