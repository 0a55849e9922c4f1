#include "base/json.h"
#include "base/parallel.h"
#include "base/random.h"
#include "report/page_data.h"
#include "support/support.h"

namespace haarvest {
namespace {

/// Pictures of pure noise, which JPEG packs worst, each with two tiny objects.
std::vector<Scene> noisy_scenes(int count) {
  Random random(1);
  GrayImage noise({800, 600});
  for (int i = 0; i < 800 * 600; ++i) noise.row(0)[i] = random.between(0, 255);
  return {static_cast<std::size_t>(count), Scene::of(noise, {{100, 100, 8, 8}, {796, 300, 8, 8}})};
}

TEST(Report, KeepsItsPicturesWithinTheBudgetOnAnyThreads) {
  const std::vector<Scene> scenes = noisy_scenes(4);
  std::vector<WantedBox> boxes;
  for (const std::size_t scene : {2, 0, 1}) {
    for (const Rect& box : scenes[scene].objects({800, 600}))
      boxes.push_back({scene, {800, 600}, box, scene != 0});
  }
  const PictureBudget budget{.bytes = 20'000, .pictures = 2, .close_ups = 1};
  const EmbeddedPictures embedded = embed_pictures(boxes, scenes, {}, budget);
  const std::vector<EmbeddedPicture>& pictures = embedded.by_scene;
  EXPECT_LE(pictures[0].jpeg.size() + pictures[2].jpeg.size(), budget.bytes);
  EXPECT_GT(pictures[2].jpeg.size(), 2 * pictures[0].jpeg.size());
  EXPECT_EQ(pictures[1].jpeg + pictures[3].jpeg, "");
  ASSERT_EQ(pictures[2].close_ups.size(), 1U);
  EXPECT_EQ(pictures[2].close_ups[0].region, (Rect{80, 80, 48, 48}));
  EXPECT_EQ(embedded.pictures_left_out, 1U);
  EXPECT_EQ(embedded.blurred_mistakes, 1U);
  with_threads(1, [&] {
    EXPECT_EQ(embed_pictures(boxes, scenes, {}, budget).by_scene[2].jpeg, pictures[2].jpeg);
  });
}

TEST(Report, KeepsTheStrongestFalseCandidatesAndSaysWhereItCut) {
  const std::vector<Scene> scenes = noisy_scenes(1);
  SceneDetections found{0, {800, 600}, {{.box = {100, 100, 8, 8}, .score = 1}}};
  for (int i = 2; i < 7; ++i) found.detections.push_back({{20 * i, 0, 8, 8}, 1.0 * i});
  const Evaluation evaluation = score_detections(scenes, {found}, {});
  const DiagnosedDetector detector{"", &evaluation, diagnose(evaluation)};
  const JsonValue data =
      JsonValue::parse(page_data({&detector, 1}, scenes, {}, {.false_candidates = 2}));
  EXPECT_EQ(data["detectors"].items(1)[0]["cut"].number(), 4);
  EXPECT_EQ(data["detectors"].items(1)[0]["candidates"].items().size(), 3U);
}

}  // namespace
}  // namespace haarvest
