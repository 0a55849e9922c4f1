#include "support.h"

#include <hwy/targets.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <cstdlib>

#include "base/errors.h"
#include "base/files.h"
#include "propose/integral/pool.h"

#include "haarvest/samples.h"
#include "image/pixel.h"
#include "image/turned_box.h"
#include "propose/integral/reference_evaluator.h"
#include "synthetic/synthetic.h"

namespace haarvest {
namespace {

Feature random_feature(const FeaturePool& pool, Random& random) {
  Feature feature = pool.geometry(pool.draw(random)).feature();
  if (pool.type() == FeatureType::kHaar && random.chance(0.15)) {
    for (WeightedRect& part : feature.rects)
      part.weight *= static_cast<float>(random.between(0.98, 1.02));
  }
  return feature;
}

WeakClassifier random_weak(const IntegralCascade& cascade, const CascadeKind& kind,
                           bool round_outputs, Random& random) {
  const int features = static_cast<int>(cascade.features.size());
  WeakClassifier weak;
  if (!kind.for_opencv && kind.type == FeatureType::kHaar && random.chance(0.3)) {
    weak.outputs.resize(1 + random.below(24));
    weak.bins = {random.below(features), -0.1F, 5.0F * static_cast<float>(weak.outputs.size())};
  } else {
    weak.nodes.resize(random.chance(0.6) ? 1 : 2 + random.below(4));
    std::vector<int*> open;
    for (std::size_t i = 0; i < weak.nodes.size(); ++i) {
      Node& node = weak.nodes[i];
      node.feature = random.below(features);
      if (kind.type == FeatureType::kHaar)
        node.threshold = random.chance(0.2) ? 0 : static_cast<float>(random.within(0.03));
      for (std::uint32_t& word : node.subset)
        word = kind.type == FeatureType::kLbp ? static_cast<std::uint32_t>(random.next()) : 0;
      if (i > 0) {
        std::swap(open[random.below(open.size())], open.back());
        *open.back() = static_cast<int>(i);
        open.pop_back();
      }
      open.insert(open.end(), {&node.left, &node.right});
    }
    for (std::size_t leaf = 0; leaf < open.size(); ++leaf) *open[leaf] = -static_cast<int>(leaf);
    weak.outputs.resize(open.size());
  }
  for (float& output : weak.outputs) {
    output =
        static_cast<float>(round_outputs ? std::round(random.within(10)) / 10 : random.within(1));
  }
  return weak;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Rect& box) {
  return out << to_text(box.size()) << " at " << box.x << ',' << box.y;
}

fs::path data_folder() {
  const char* named = std::getenv("HAARVEST_DATA");
  return named != nullptr ? fs::path(named) : fs::path(HAARVEST_SOURCE_DIR) / "../shared/data";
}

std::string error_from(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

void on_every_target(const std::function<void()>& check) {
  const std::int64_t targets = hwy::SupportedTargets() & (HWY_TARGETS | HWY_AVX3_DL);
  for (std::int64_t rest = targets; rest != 0; rest &= rest - 1) {
    const std::int64_t target = rest & -rest;
    SCOPED_TRACE(hwy::TargetName(target));
    // With all that is below it, so that a target which the kernels leave out falls to the next.
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & -target);
    hwy::GetChosenTarget().Update(hwy::SupportedTargets());
    check();
    hwy::SetSupportedTargetsForTest(0);
  }
}

void for_all_seeds(int count, const std::function<void(Random&)>& check) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = count;
  parameters.disableShrinking = true;
  const auto result = rc::detail::checkTestable(
      [&] {
        const auto seed = *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
        SCOPED_TRACE(seed);
        Random random(seed);
        check(random);
        RC_ASSERT(!testing::Test::HasFailure());
      },
      rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

std::string with_orientation(std::string jpeg, int orientation) {
  std::string exif(
      "\xFF\xE1\x00\x22"
      "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0",
      36);
  exif[exif.find('?')] = static_cast<char>(orientation);
  return jpeg.insert(2, exif);
}

GrayImage noise(Size size, Random& random) {
  GrayImage picture(size);
  for (std::int64_t i = 0; i < size.area(); ++i)
    picture.row(0)[i] = static_cast<std::uint8_t>(random.next());
  return picture;
}

IntegralCascade random_cascade(const CascadeKind& kind, Random& random) {
  IntegralCascade cascade{
      .window = {6 + random.below(kind.largest_side - 5), 6 + random.below(kind.largest_side - 5)},
      .feature_type = kind.type};
  if (!kind.for_opencv) cascade.min_deviation = static_cast<float>(random.below(30));
  const FeaturePool pool(
      cascade.window, kind.type,
      {shapes_of(random.chance(0.5) ? HaarSet::kAll : HaarSet::kCore), random.chance(0.3)});
  for (int i = 0; i < 30; ++i) cascade.features.push_back(random_feature(pool, random));
  const bool round_outputs = random.chance(0.5);
  const bool carries = !kind.for_opencv && random.chance(0.5);

  // Each threshold is a total that some window reaches, or lies exactly the slack above one.
  const GrayImage trial =
      synthetic::clutter({95 + kind.largest_side, 95 + kind.largest_side}, random.next());
  std::vector<int> stages;
  for (int count = kind.least_stages + random.below(carries ? 10 : 4); count > 0; --count) {
    Stage stage{.threshold = -1000, .restart = stages.empty() || !carries};
    for (int i = random.below(carries ? 2 : 6); i >= 0; --i)
      stage.weak.push_back(random_weak(cascade, kind, round_outputs, random));
    stages.push_back(static_cast<int>(stages.size()));
    cascade.stages.push_back(stage);
    ReferenceEvaluator evaluator(cascade);
    std::vector<double> totals;
    for (int i = 0; i < 60; ++i) {
      evaluator.set_window(trial.view().crop(
          {random.below(90), random.below(90), cascade.window.width, cascade.window.height}));
      if (const WindowResult verdict = evaluator.run(stages); verdict.accepted)
        totals.push_back(verdict.total);
    }
    if (totals.empty()) continue;
    std::sort(totals.begin(), totals.end());
    cascade.stages.back().threshold =
        static_cast<float>(totals[totals.size() / (1 + kind.least_stages)]) +
        (random.chance(0.5) ? 1e-5F : 0);
  }
  return cascade;
}

std::vector<Scene> clutter_scenes(int count, std::uint64_t seed, Size size) {
  std::vector<Scene> scenes;
  scenes.reserve(count);
  for (int i = 0; i < count; ++i)
    scenes.push_back(Scene::of(synthetic::clutter(size, 1000 * seed + i)));
  return scenes;
}

std::vector<Scene> sign_scenes(int count, std::uint64_t seed) {
  std::vector<Scene> scenes(count);
  make_scenes(std::vector{synthetic::sign(64)}, clutter_scenes(count, seed), {},
              {.count = count, .size = {22, 22}, .max_scale = 2.5, .seed = seed},
              [&](std::size_t i, const GrayImage& picture, const Rect& box) {
                scenes[i] = Scene::of(picture, {box});
              });
  return scenes;
}

TrainingData sign_data() { return {sign_scenes(40, 1), clutter_scenes(20, 2)}; }

TrainOptions quick_options(Method method) {
  TrainOptions options{.window = {14, 14},
                       .method = method,
                       .positives = 800,
                       .negatives = 800,
                       .mining_effort = 0.1};
  if (method != Method::kViolaJones) options.learners = 40;
  return options;
}

Cascade sign_model() {
  TrainOptions options = quick_options(Method::kWaldBoost);
  options.window = {20, 20};
  options.learners = 96;
  options.mining_effort = 0.3;
  return *train({sign_scenes(80, 1), clutter_scenes(40, 2)}, options).cascade;
}

void draw_sign(GrayImage& picture, double x, double y, int side, double degrees) {
  const Cutout sign = synthetic::sign(side);
  const Homography to_sign = Homography::shift(-x, -y)
                                 .then(Homography::turn(-radians(degrees)))
                                 .then(Homography::shift(side / 2.0, side / 2.0));
  const Rect area = intersect(picture.view().bounds(), box_round({x, y}, {side + 2, side + 2}));
  for (int row = area.y; row < area.bottom(); ++row) {
    for (int column = area.x; column < area.right(); ++column) {
      const Point at = to_sign({column + 0.5, row + 0.5});
      if (std::hypot(at.x - side / 2.0, at.y - side / 2.0) > side / 2.0) continue;
      std::uint8_t& pixel = picture.row(row)[column];
      const auto ground = static_cast<float>(pixel);
      pixel = to_byte(ground + (sample(sign.gray, at) - ground) * sample(sign.alpha, at) / 255);
    }
  }
}

// Labels are looked for beside a set too, so no other test's folder may lie there.
InFolder::InFolder()
    : folder_(fs::temp_directory_path() / fmt::format("haarvest-test-{}", getpid()) / "work") {
  fs::remove_all(folder_.parent_path());
  fs::create_directories(folder_);
}

InFolder::~InFolder() {
  std::error_code ignored;
  fs::remove_all(folder_.parent_path(), ignored);
}

fs::path InFolder::put(const std::string& name, std::string_view bytes) const {
  write_file(folder_ / name, bytes);
  return folder_ / name;
}

std::string InFolder::get(const std::string& name) const { return read_file(folder_ / name); }

}  // namespace haarvest
