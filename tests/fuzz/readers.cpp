// libFuzzer targets for the readers. HAARVEST_FUZZ names the one to run. An Error is a right answer
// to bad input; any other exception, a crash or a hang is a finding. What loads is then used.

#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "base/base64.h"
#include "base/bytes.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/random.h"
#include "dataset/corrections.h"
#include "dataset/labelled_readers.h"
#include "dataset/results.h"
#include "dataset/set_config.h"
#include "dataset/store/journal.h"
#include "haarvest/detect.h"
#include "haarvest/labelled.h"
#include "model/describe.h"
#include "support/channels.h"

namespace {

using namespace haarvest;

GrayImage noise(Size size) {
  Random random(1);
  return haarvest::noise(size, random);
}

template <typename Work>
void allowing_errors(const Work& work) {
  try {
    work();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is the expected outcome.
  }
}

void run_cascade(std::string_view text) {
  const Cascade cascade = parse_cascade(text);
  const Detector detector(cascade);
  const Size window = pyramid_of(cascade) != nullptr ? Size{24, 24} : drawing_window(cascade);
  const GrayImage picture = noise({window.width + 11, window.height + 3});
  detector.detect(picture, {.scale_factor = 1.5, .overhang = 0, .threads = 1});
  allowing_errors([&] {
    detector.detect_like_opencv(
        picture, {.scale_factor = 1.5, .min_neighbors = 1, .weights = true, .threads = 1});
  });
  detector.score_crop(picture);
  for (const ModelFormat format :
       {ModelFormat::kJson, ModelFormat::kOpenCv, ModelFormat::kOpenCvOld}) {
    std::string saved;
    allowing_errors([&] { saved = format_cascade(cascade, format); });
    try {
      if (!saved.empty()) parse_cascade(saved);
    } catch (const Error&) {
      std::abort();  // What we write, we must read.
    }
  }
}

/// Models with deep layers are too large to be inputs, so the text changes one. It is a JSON merge
/// patch, and after a form feed come changes to the weights: the network, two bytes for the place,
/// and the new value.
void run_changed(Json model, std::string_view text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  const Json patch = Json::parse(text.substr(0, end), nullptr, false);
  if (!patch.is_object()) return;
  std::vector<Json*> networks;
  for (Json& part : model[model.contains("deep") ? "deep" : "pyramid"]) {
    if (part.contains("weights")) networks.push_back(&part["weights"]);
  }
  for (std::size_t i = end + 1; i + 4 <= text.size(); i += 4) {
    Json& network = *networks[little_endian(text.substr(i, 1)) % networks.size()];
    std::string weights = from_base64(network.get<std::string>());
    weights[little_endian(text.substr(i + 1, 2)) % weights.size()] = text[i + 3];
    network = to_base64(weights);
  }
  model.merge_patch(patch);
  const std::string changed = model.dump();
  run_cascade(changed);
  Random random(1);
  Detector(parse_cascade(changed))
      .detect(colour_noise({40, 30}, random), {.min_score = 0, .threads = 1});
}

Json json_of(const Cascade& model) {
  return Json::parse(format_cascade(model, ModelFormat::kJson));
}

void run_deep(std::string_view text) {
  static Random random(1);
  static const Json kModel = json_of(random_deep_model(random));
  run_changed(kModel, text);
}

void run_pyramid(std::string_view text) {
  static const Json kModel = json_of(load_cascade("face-any-pose"));
  run_changed(kModel, text);
}

void run_classifier(std::string_view text) {
  const Classifier model = parse_classifier(text);
  const InputSchema& schema = model->schema;
  feature_importance(model);
  if (schema.kind == InputSchema::Kind::kImages && schema.image_size.area() <= 400) {
    predict(
        model,
        *image_features(std::vector{noise(schema.image_size)}, schema.image_features, schema.haar),
        1);
  }
  predict(model, FeatureMatrix::from_rows(std::vector<float>{1, 2, NAN, -4, 300, 0, 1e30F, 8}, 4),
          1);
  if (schema.kind == InputSchema::Kind::kTable) {
    predict(model, *parse_labelled_table("1,2,red\n3,,blue\n", {{}, &*model, false}).features, 1);
  }
}

void use(const SceneSet& set) {
  for (const Scene& scene : set.scenes) scene.objects({640, 480});
}

/// The text goes to the format's reader whatever it looks like, and its boxes are then corrected.
void run_labels(const LabelFormat& format, std::string_view text) {
  format_of(text);
  unread_format_of(text, "labels");
  const ClassNumbers numbers{
      {{0, "cat"}}, text.size() % 3 == 0 ? std::nullopt : std::optional(text.size() % 3 == 1)};
  const auto exists = [](std::string_view path) { return path.ends_with("a.png"); };
  const Labels labels = parse_labels(format, {text, "labels", numbers, exists});
  SceneSet set{.classes = labels.classes};
  std::vector<Listing> listings;
  listings.reserve(labels.entries.size());
  for (const Entry& entry : labels.entries) listings.push_back({entry});
  judge_points_and_lines(listings, set);
  choose_classes(listings, {}, set);
  with_threads(1, [&] {
    fit_to_pictures(
        listings, [](const std::filesystem::path&) { return PictureHeader{{80, 100}, 6}; }, false,
        set);
  });
  remove_bad_boxes(listings, set);
  for (const Listing& listing : listings) use({{{.annotations = listing.boxes}}});
}

/// A store, and after a form feed its journal.
void run_store(std::string_view text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  label::StoredLabels labels = label::parse_store(text.substr(0, end));
  label::apply_journal(text.substr(std::min(end + 1, text.size())), labels);
  const std::string saved =
      format_store(labels, [](const std::string& name) { return name.size() % 2 == 1; });
  try {
    if (label::parse_store(saved).sheets.size() != labels.sheets.size()) std::abort();
  } catch (const Error&) {
    std::abort();  // What we write, we must read.
  }
}

void run_results(std::string_view text) {
  parse_results(text, {{.file = "a.png"}, {.file = "day/b.png"}}, {});
}

void run_table(std::string_view text) {
  const LabelledData data = parse_labelled_table(text, {{}});
  FixedSamples samples(*data.features, data.labels);
  const Learner learner = text.size() % 2 == 0 ? Learner::kTree : Learner::kBins;
  const Classifier model =
      fit(samples, {.learner = {learner}, .rounds = 2, .threads = 1}, {data.classes, data.schema})
          .classifier;
  const std::string saved = format_classifier(model);
  try {
    parse_classifier(saved);
  } catch (const Error&) {
    std::abort();  // What we write, we must read.
  }
  predict(model, *parse_labelled_table(text, {{}, &*model, false}).features, 1);
}

const std::map<std::string, void (*)(std::string_view)> kTargets{
    {"json",
     [](std::string_view text) {
       allowing_errors([&] { run_cascade(text); });
       run_classifier(text);
     }},
    {"xml", run_cascade},
    {"deep", run_deep},
    {"pyramid", run_pyramid},
    {"vec",
     [](std::string_view bytes) {
       use(parse_vec(bytes, "a.vec", bytes.size() % 2 == 0 ? Size{} : Size{3, 2}));
     }},
    {"idx",
     [](std::string_view bytes) {
       allowing_errors([&] { parse_idx_labels(bytes); });
       parse_idx_images(bytes);
     }},
    {"yaml", [](std::string_view text) { parse_yaml_config(text); }},
    {"darknet", [](std::string_view text) { parse_darknet_config(text); }},
    {"coco", [](std::string_view text) { run_labels(kCoco, text); }},
    {"createml", [](std::string_view text) { run_labels(kCreateMl, text); }},
    {"csv", [](std::string_view text) { run_labels(kBoxTable, text); }},
    {"cvat", [](std::string_view text) { run_labels(kCvat, text); }},
    {"detections", [](std::string_view text) { run_labels(kDetectionJson, text); }},
    {"imglab", [](std::string_view text) { run_labels(kImglab, text); }},
    {"info", [](std::string_view text) { run_labels(kInfo, text); }},
    {"keras", [](std::string_view text) { run_labels(kKerasYolo, text); }},
    {"kitti", [](std::string_view text) { run_labels(kKitti, text); }},
    {"labelme", [](std::string_view text) { run_labels(kLabelMe, text); }},
    {"labelstudio", [](std::string_view text) { run_labels(kLabelStudio, text); }},
    {"pascal", [](std::string_view text) { run_labels(kPascalText, text); }},
    {"via", [](std::string_view text) { run_labels(kVia, text); }},
    {"voc", [](std::string_view text) { run_labels(kVoc, text); }},
    {"wider", [](std::string_view text) { run_labels(kWider, text); }},
    {"yolo", [](std::string_view text) { run_labels(kYolo, text); }},
    {"table", run_table},
    {"store", run_store},
    {"results", run_results},
};

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const kName = std::getenv("HAARVEST_FUZZ");
  static const auto kTarget = kTargets.at(kName != nullptr ? kName : "");
  allowing_errors([&] { kTarget({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
