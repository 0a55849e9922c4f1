#include <numbers>
#include <set>

#include "channels/feature_pool.h"
#include "channels/sample_batch.h"
#include "channels/sample_table.h"
#include "image/resize.h"
#include "propose/channels/pyramid.h"
#include "support/channels.h"

namespace haarvest::channels {
namespace {

std::vector<std::int8_t> all_values(const ChannelPlanes& planes) {
  std::vector<std::int8_t> values(value_count(planes.cells()));
  planes.copy_window(0, planes.cells(), values);
  return values;
}

CellPixels random_cells(Random& random) {
  CellPixels pixels;
  pixels.reset({1 + random.below(90), 1 + random.below(12)});
  // Faint noise has many ties between gradients, and black and white saturates every sum.
  const int contrast = std::array{3, 12, 256, 0}[random.below(4)];
  for (const Plane plane : {kLuma, kBlue, kRed}) {
    std::generate_n(pixels.row(plane, 0), pixels.size(plane).area(),
                    [&] { return contrast > 0 ? random.below(contrast) : 255 * random.below(2); });
  }
  return pixels;
}

TEST(Channels, EqualThePlainDefinitionOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(25, [](Random& random) {
      const CellPixels pixels = random_cells(random);
      ChannelPlanes fast;
      ChannelPlanes plain;
      compute_channels(pixels, fast);
      compute_channels_plainly(pixels, plain);
      EXPECT_EQ(all_values(fast), all_values(plain));
    });
  });
}

TEST(Channels, PutARampIntoItsOwnOrientation) {
  for (int orientation = 0; orientation < kOrientations; ++orientation) {
    CellPixels pixels;
    pixels.reset({1, 1});
    const double angle = orientation * std::numbers::pi / kOrientations;
    for (int y = 0; y < 8; ++y) {
      for (int x = 0; x < 8; ++x) {
        pixels.row(kLuma, y)[x] =
            static_cast<std::uint8_t>(100 + 12 * (x * std::cos(angle) + y * std::sin(angle)));
      }
    }
    ChannelPlanes planes;
    compute_channels(pixels, planes);
    EXPECT_GT(*planes.plane(kMagnitude), 0);
    for (int other = 0; other < kOrientations; ++other) {
      EXPECT_EQ(*planes.plane(kFirstOrientation + other),
                other == orientation ? *planes.plane(kMagnitude) : -128);
    }
  }
}

TEST(Channels, SamplingIsBilinearOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(20, [](Random& random) {
      const GrayImage source = noise({1 + random.below(70), 1 + random.below(20)}, random);
      const auto axis = [&] {
        return StepSampler::Axis{random.below(20 << 16) - (8 << 16), 1 + random.below(4 << 16),
                                 random.below(2)};
      };
      const StepSampler::Axis across = axis();
      const StepSampler::Axis down = axis();
      const Size size{1 + random.below(50), 1 + random.below(20)};
      std::vector<std::uint8_t> out(size.area() + Resampler::kSlack);
      StepSampler().sample(source, across, down, size, out.data());
      const auto place = [](const StepSampler::Axis& a, int i, int side) {
        return std::clamp(static_cast<int>((a.first_centre + i * a.step) >> (8 + a.halvings)) - 128,
                          0, 256 * (side - 1));
      };
      for (int i = 0; i < size.area(); ++i) {
        const int x = place(across, i % size.width, source.width());
        const int y = place(down, i / size.width, source.height());
        const auto row = [&](int at) {
          return source.row(at)[x / 256] * (256 - x % 256) +
                 source.row(at)[(x + 255) / 256] * (x % 256);
        };
        ASSERT_EQ(
            out[i],
            (row(y / 256) * (256 - y % 256) + row((y + 255) / 256) * (y % 256) + 32768) >> 16);
      }
    });
  });
}

TEST(ChannelScan, EqualsThePlainDefinitionOnEveryTarget) {
  on_every_target([] {
    std::size_t passed = 0;
    for_all_seeds(30, [&](Random& random) {
      ChannelCascade proposer = random_channel_model(random).branches()[0].channel_cascade();
      // From a few survivors, which are packed, to all. A wide window's rows are packed in parts.
      const int laxer = random.below(3) * random.below(200);
      for (std::int16_t& threshold : proposer.thresholds)
        threshold = static_cast<std::int16_t>(threshold - laxer);
      proposer.object.width += random.chance(0.3) ? random.below(30) : 0;
      ChannelPlanes planes;
      planes.reset({proposer.window().width + random.below(200), proposer.window().height + 20});
      std::generate(planes.plane(0), planes.plane(kChannels),
                    [&] { return random.below(256) - 128; });
      std::vector<std::int32_t> offsets;
      planes.value_offsets(proposer.window(), offsets);
      const int count = 1 + random.below(20 * planes.cells().width);
      std::vector<WindowHit> fast;
      std::vector<WindowHit> plain;
      scan_windows(proposer, {planes.plane(0), offsets.data()}, count, fast);
      scan_windows_plainly(proposer, {planes.plane(0), offsets.data()}, count, plain);
      EXPECT_TRUE(fast == plain);
      passed += plain.size();
    });
    EXPECT_GT(passed, 10U);
  });
}

TEST(ChannelScan, BandsHoldEachWindowOnceWithTheValuesOfItsOwnCut) {
  Random random(5);
  ChannelCascade cascade = random_channel_model(random).branches()[1].channel_cascade();
  std::fill(cascade.thresholds.begin(), cascade.thresholds.end(), INT16_MIN);
  const Picture picture = colour_noise({700, 420}, random);
  Octaves octaves;
  octaves.reset(picture);
  const LevelRange range{&cascade, 0, 0};
  const Size window = cascade.window();
  const std::vector<LevelBand> bands = plan_bands(picture.size(), {&range, 1});
  ASSERT_GT(bands.size(), 1U);
  std::int64_t windows = 0;
  BandScanner scanner;
  for (const LevelBand& band : bands) {
    scanner.compute(octaves, band);
    const std::span<const WindowHit> hits = scanner.scan(cascade);
    windows += std::ssize(hits);
    for (const WindowHit hit : {hits.front(), hits[hits.size() / 3], hits.back()}) {
      Grid own = band.grid;
      own.x += hit.position % own.cells.width * own.cell_width;
      own.y += hit.position / own.cells.width * own.cell_height;
      own.cells = window;
      CellPixels pixels;
      ChannelPlanes planes;
      sample_grid(octaves, own, pixels);
      compute_channels_plainly(pixels, planes);
      EXPECT_EQ(total_of(cascade.sequence, all_values(planes), 0, cascade.sequence.size()),
                hit.total);
    }
  }
  EXPECT_EQ(windows,
            (350 + 2 * kPadding - window.width + 1) * (210 + 2 * kPadding - window.height + 1));
}

TEST(ChannelScan, CuesLeaveTheWindowsNearThemAndThoseOfOtherSizes) {
  Random random(6);
  ChannelCascade cascade = random_channel_model(random).branches()[0].channel_cascade();
  std::ranges::fill(cascade.thresholds, INT16_MIN);
  const Picture picture = colour_noise({300, 200}, random);
  Octaves octaves;
  octaves.reset(picture);
  using Window = std::array<int, 4>;  // Its width, place and total.
  const auto windows_with = [&](const Cues* cues) {
    const LevelRange range{&cascade, 0, 8, cues};
    BandScanner scanner;
    std::set<Window> windows;
    for (const LevelBand& band : plan_bands(picture.size(), {&range, 1})) {
      scanner.compute(octaves, band);
      for (const WindowHit& hit : scanner.scan(cascade)) {
        const Rect box = band.box_of(cascade, hit.position);
        EXPECT_TRUE(windows.insert({box.width, box.x, box.y, hit.total}).second);
      }
    }
    return windows;
  };
  // Objects of level 2, in pixels. The cues apply to levels 0 to 4.
  const auto [width, height] = cascade.object;
  const auto cue_at = [&, width = width, height = height](int x, int y) {
    return to_subpixels({x, y, 3 * width, 3 * height});
  };
  const Cues cues{{0, 4.2 * size_of(cascade.object)},
                  {cue_at(0, 0), cue_at(150, 90), cue_at(153, 93)}};
  const std::set<Window> all = windows_with(nullptr);
  const std::set<Window> cued = windows_with(&cues);
  EXPECT_TRUE(std::ranges::includes(all, cued));
  EXPECT_LT(4 * cued.size(), all.size());
  for (const Window& window : all) {
    const Rect box{window[1], window[2], window[0], window[0] * height / width};
    if (box.width > 4.2 * width * kSubpixels ||
        std::ranges::any_of(cues.boxes, [&](const Rect& cue) { return overlap(cue, box) > 0.6; })) {
      ASSERT_TRUE(cued.contains(window));
    }
  }
}

TEST(Channels, HalvingTakesMeansOnEveryTarget) {
  on_every_target([] {
    for_all_seeds(20, [](Random& random) {
      const GrayImage source = noise({2 + random.below(150), 2 + random.below(5)}, random);
      const GrayImage half = halve(source);
      for (int i = 0; i < half.size().area(); ++i) {
        const int x = 2 * (i % half.width());
        const std::uint8_t* upper = source.row(2 * (i / half.width())) + x;
        const std::uint8_t* lower = upper + source.width();
        ASSERT_EQ(half.row(0)[i], (upper[0] + upper[1] + lower[0] + lower[1] + 2) / 4);
      }
    });
  });
}

TEST(SampleBatch, GivesEachSampleItsOwnOutputsOnEveryTarget) {
  for_all_seeds(12, [](Random& random) {
    const TreeHeads heads = random_channel_model(random).branches()[0].first_refiner();
    std::vector samples(1 + random.below(random.chance(0.3) ? 2 : kBatchSamples),
                        std::vector<std::int8_t>(cut_value_count()));
    for (auto& values : samples)
      std::generate(values.begin() + 1, values.end(), [&] { return random.below(256) - 128; });
    for (const Trees* head : {&heads.score_head, &heads.box_head, &heads.class_head}) {
      const std::size_t width = head->empty() ? 0 : head->outputs;
      std::vector<int> plain(samples.size() * width);
      for (std::size_t i = 0; i < samples.size(); ++i)
        add_outputs(*head, samples[i], std::span(plain).subspan(i * width, width));
      on_every_target([&] {
        SampleBatch batch;
        batch.assign(static_cast<int>(samples.size()),
                     [&](int i) { return std::span(samples[i]); });
        EXPECT_THAT(batch.outputs_of(*head), ::testing::ElementsAreArray(plain));
      });
    }
  });
}

TEST(SampleTable, ScoresAndSortsSamplesAsTheirOwnValuesDo) {
  for_all_seeds(6, [](Random& random) {
    const ChannelCascade proposer = random_channel_model(random).branches()[0].channel_cascade();
    std::vector<std::vector<std::int8_t>> samples(
        1 + random.below(200), std::vector<std::int8_t>(value_count(proposer.window())));
    for (auto& values : samples)
      std::generate(values.begin() + 1, values.end(), [&] { return random.below(256) - 128; });
    SampleTable table;
    table.reset(value_count(proposer.window()), samples.size());
    table.fill(0, samples.size(), [&](std::size_t i, std::span<std::int8_t> out) {
      std::copy(samples[i].begin(), samples[i].end(), out.begin());
    });
    std::vector<double> scores(4 * samples.size());
    table.add_scores(proposer.box_head, 0, 1, scores);
    std::vector<std::uint32_t> all(samples.size());
    std::iota(all.begin(), all.end(), 0U);
    const FeatureId feature = ChannelFeaturePool::of_window(proposer.window(), true).draw(random);
    const WorkingSetSource source(table, all, {feature}, 1, 1);
    QuantizationBuffer buffer;
    const QuantizedFeature levels = source.quantize(feature, buffer);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      std::array<int, 4> totals{};
      add_outputs(proposer.box_head, samples[i], std::span(totals));
      ASSERT_TRUE(std::equal(totals.begin(), totals.end(), &scores[4 * i]));
      const float value =
          difference(samples[i][first_value(feature)], samples[i][second_value(feature)]);
      ASSERT_EQ(levels.codes[i], std::upper_bound(levels.cuts.begin(), levels.cuts.end(), value) -
                                     levels.cuts.begin());
    }
  });
}

}  // namespace
}  // namespace haarvest::channels
