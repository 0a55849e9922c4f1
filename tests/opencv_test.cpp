#include "base/files.h"
#include "haarvest/media.h"
#include "image/resize.h"
#include "support/opencv_peer.h"
#include "support/support.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

class LikeOpenCv : public InFolder {
 protected:
  /// Raw windows, groups, counts and weights, in order. Returns how many were compared.
  static std::size_t expect_same(const fs::path& file, const std::vector<GrayImage>& pictures,
                                 const std::vector<OpenCvOptions>& settings) {
    SCOPED_TRACE(file.string());
    const OpenCvPeer peer(file);
    const Detector detector(load_cascade(file));
    std::size_t compared = 0;
    for (const GrayImage& picture : pictures) {
      for (OpenCvOptions options : settings) {
        for (const int neighbors : {0, 2}) {
          options.min_neighbors = neighbors;
          const std::vector<OpenCvDetection> found = detector.detect_like_opencv(picture, options);
          EXPECT_EQ(found, peer.detect(picture, options));
          compared += found.size();
        }
      }
    }
    return compared;
  }

  /// As it is, and cut to its first stages so that many windows pass.
  void expect_same_whole_and_cut(const fs::path& file,
                                 const std::vector<GrayImage>& pictures) const {
    const std::vector<OpenCvOptions> settings{
        {.scale_factor = 1.2},
        {.scale_factor = 1.07, .min_size = {40, 30}, .max_size = {90, 90}},
        {.scale_factor = 2, .min_size = {33, 33}, .max_size = {33, 33}}};
    expect_same(file, pictures, settings);
    IntegralCascade cut = *load_cascade(file).integral();
    cut.stages.resize(std::min<std::size_t>(cut.stages.size(), 3));
    save_cascade(Cascade(cut), folder_ / "cut.xml");
    EXPECT_GT(expect_same(folder_ / "cut.xml", pictures, {{.scale_factor = 1.3, .weights = true}}),
              0U)
        << file;
  }

  static std::vector<fs::path> cascades_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".xml") files.push_back(entry.path());
    }
    return files;
  }

  /// With photographs, where the real data is at hand.
  static std::vector<GrayImage> pictures() {
    std::vector<GrayImage> all{synthetic::clutter({171, 130}, 1), synthetic::clutter({560, 62}, 2)};
    for (const char* name : {"faces-validation/img/001.jpg", "uiuc-cars/test-single/test-1.png"}) {
      if (fs::exists(data_folder() / name)) all.push_back(read_picture(data_folder() / name));
    }
    return all;
  }
};

TEST_F(LikeOpenCv, OnEveryStockCascade) {
  SKIP_WITHOUT(kStockFolder / "haarcascades");
  const std::vector<fs::path> files = cascades_in(kStockFolder);
  EXPECT_GE(files.size(), 22U);
  for (const fs::path& file : files) expect_same_whole_and_cut(file, pictures());
}

TEST_F(LikeOpenCv, OnThirdPartyCascades) {
  SKIP_WITHOUT(data_folder() / "cascades");
  int loaded = 0;
  for (const fs::path& file : cascades_in(data_folder() / "cascades")) {
    if (read_file(file).find("HOG") != std::string::npos) {
      EXPECT_THAT(error_from([&] { load_cascade(file); }), HasSubstr("HOG cascade"));
      continue;
    }
    expect_same_whole_and_cut(file, pictures());
    ++loaded;
  }
  EXPECT_EQ(loaded, 16);
}

TEST_F(LikeOpenCv, OnRandomCascadesAndSizesOnEveryTarget) {
  std::size_t compared = 0;
  on_every_target([&] {
    for_all_seeds(40, [&](Random& random) {
      const bool lbp = random.chance(0.3);
      const Cascade cascade(
          random_cascade({lbp ? FeatureType::kLbp : FeatureType::kHaar, true}, random));
      save_cascade(cascade, folder_ / "random.xml",
                   lbp || random.chance(0.6) ? ModelFormat::kOpenCv : ModelFormat::kOpenCvOld);
      const Size size = random.chance(0.2) ? Size{515 + random.below(600), 26 + random.below(8)}
                                           : Size{1 + random.below(100), 1 + random.below(100)};
      OpenCvOptions options{.scale_factor = random.between(1.15, 2.2),
                            .weights = random.chance(0.5)};
      if (random.chance(0.4)) options.min_size = {random.below(60), random.below(60)};
      if (random.chance(0.4)) options.max_size = {random.below(80), random.below(80)};
      compared +=
          expect_same(folder_ / "random.xml", {synthetic::clutter(size, random.next())}, {options});
    });
  });
  EXPECT_GT(compared, 10000U);
}

TEST_F(LikeOpenCv, WhereSumsAreTooLargeForFloats) {
  IntegralCascade cascade{.window = {300, 260},
                          .features = {{{{{0, 0, 300, 258}, -1}, {{100, 0, 100, 258}, 3}}}}};
  cascade.stages.resize(2, {.weak = {{.nodes = {{.threshold = 0.01F}}, .outputs = {1, -1}}}});
  save_cascade(Cascade(cascade), folder_ / "large.xml");
  GrayImage bright = synthetic::clutter({340, 290}, 4);
  for (std::int64_t i = 0; i < bright.size().area(); ++i)
    bright.row(0)[i] = 135 + bright.row(0)[i] * 120 / 255;
  EXPECT_GT(expect_same(folder_ / "large.xml", {bright, synthetic::clutter({340, 290}, 5)}, {{}}),
            0U);
}

struct TrainedKind {
  const char* name;
  std::function<void(TrainOptions&)> choose;
};

TEST_F(LikeOpenCv, OnEachKindThatWeTrainWithTheRecallOfTraining) {
  const TrainingData data = sign_data();
  const std::vector<Scene> test = sign_scenes(20, 3);
  const std::vector<TrainedKind> kinds{
      {"stumps", [](TrainOptions&) {}},
      {"lbp", [](TrainOptions& o) { o.features = FeatureType::kLbp; }},
      {"lbp trees", [](TrainOptions& o) { o.features = FeatureType::kLbp, o.learner.depth = 2; }},
      {"tilted", [](TrainOptions& o) { o.haar.shapes = shapes_of(HaarSet::kAll); }},
      {"free middle", [](TrainOptions& o) { o.haar.free_middle = true; }},
      {"logit trees",
       [](TrainOptions& o) { o.boost.algorithm = Boosting::kLogit, o.learner.depth = 3; }},
      {"old layout",
       [](TrainOptions& o) { o.format = ModelFormat::kOpenCvOld, o.learner.depth = 2; }},
      {"prefix", [](TrainOptions& o) { o.method = Method::kPrefix, o.learners = 30; }}};
  for (const auto& [name, choose] : kinds) {
    SCOPED_TRACE(name);
    TrainOptions options = quick_options(Method::kViolaJones);
    options.format = ModelFormat::kOpenCv;
    choose(options);
    const Cascade trained = train(data, options).cascade.value();
    save_cascade(trained, folder_ / "trained.xml", options.format);
    EXPECT_GT(expect_same(folder_ / "trained.xml", {*test[0].pixels, *test[1].pixels}, {{}}), 0U);

    const Evaluation in_memory = evaluate(Detector(trained), test, {});
    const Detector from_xml(load_cascade(folder_ / "trained.xml"));
    EXPECT_GE(in_memory.at_false_detections(2).found, 18);
    EXPECT_GE(evaluate(from_xml, test, {}).at_score(0).found, in_memory.at_score(0).found);
    EXPECT_GE(
        evaluate(from_xml, test, {}, {.like_opencv = OpenCvOptions{}}).at_false_detections(4).found,
        17);
  }
}

}  // namespace
}  // namespace haarvest
