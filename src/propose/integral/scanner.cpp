#include "propose/integral/scanner.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/parallel.h"
#include "image/resize.h"
#include "propose/integral/kernels.h"
#include "propose/integral/reference_evaluator.h"

namespace haarvest {
namespace {

/// Few enough for a strip's integrals to stay in cache, and enough to fill groups of blocks.
constexpr int kStripRows = 16;

int steps_in(int positions, int step) { return (positions + step - 1) / step; }

/// The integrals of a part of a level, made row by row as they are asked for.
class Tile {
 public:
  void reset(const PyramidLevel& level, int left, int top, const IntegralTile::Shape& shape) {
    top_ = top;
    resampler_.reset(level.source, level.size, left, shape.width);
    integrals_.reset(shape);
    width_ = shape.width;
    pixels_.resize(Resampler::kRowsAtOnce * width_ + IntegralTile::kSlack + Resampler::kSlack);
  }

  /// With the level's rows ready down to y = `bottom`.
  const IntegralTile& down_to(int bottom) {
    while (top_ + integrals_.rows() < bottom) {
      const int place = integrals_.rows() % Resampler::kRowsAtOnce;
      if (place == 0)
        resampler_.rows(top_ + integrals_.rows(), Resampler::kRowsAtOnce, pixels_.data());
      integrals_.append(&pixels_[place * width_]);
    }
    return integrals_;
  }
  const IntegralTile& integrals() const { return integrals_; }

 private:
  int top_ = 0;
  std::size_t width_ = 0;
  Resampler resampler_;
  IntegralTile integrals_;
  std::vector<std::uint8_t> pixels_;
};

/// Rows of window positions on a level: `count` of them from y = `top`, a step apart.
struct Rows {
  int top = 0;
  int count = 0;
};

void add_bands(const PyramidLevel& level, int index, int most_rows, std::vector<Band>& bands) {
  if (level.positions.empty()) return;
  const int rows = steps_in(level.positions.height, level.step);
  const int even_share = steps_in(rows, steps_in(rows, most_rows));
  for (int row = 0; row < rows; row += even_share) {
    bands.push_back({index, row, std::min(even_share, rows - row)});
  }
}

/// A level, and the pyramids that have it.
struct SharedLevel {
  struct User {
    std::size_t pyramid;
    int level;
  };

  PyramidLevel level;  ///< Its positions cover every user's.
  std::vector<User> users;

  /// At step 2 a tile serves only windows whose corners are all in its even columns.
  bool suits(const PyramidLevel& other) const {
    return other.source.pixels == level.source.pixels && other.size == level.size &&
           other.step == level.step && (other.positions.x - level.positions.x) % level.step == 0;
  }

  void add(User user, const Rect& positions) {
    level.positions = enclosing(level.positions, positions);
    users.push_back(user);
  }
};

std::vector<SharedLevel> share_levels(std::span<const Pyramid> pyramids) {
  std::vector<SharedLevel> shared;
  for (std::size_t pyramid = 0; pyramid < pyramids.size(); ++pyramid) {
    const auto earlier = std::ssize(shared);
    for (int index = 0; index < std::ssize(pyramids[pyramid].levels()); ++index) {
      const PyramidLevel& level = pyramids[pyramid].levels()[index];
      if (level.positions.empty()) continue;
      const auto same = std::find_if(shared.begin(), shared.begin() + earlier,
                                     [&](const SharedLevel& s) { return s.suits(level); });
      SharedLevel& home =
          same != shared.begin() + earlier ? *same : shared.emplace_back(SharedLevel{level});
      home.add({pyramid, index}, level.positions);
    }
  }
  return shared;
}

void append(ScanResult& all, const ScanResult& part) {
  all.hits.insert(all.hits.end(), part.hits.begin(), part.hits.end());
  all.counts += part.counts;
}

}  // namespace

/// One model's share of the work on one band.
class Scanner::BandScan {
 public:
  BandScan(const Scanner& scanner, const Pyramid& pyramid, int level, bool count_stages)
      : scanner_(scanner),
        level_index_(level),
        level_(pyramid.levels()[level]),
        programs_(scanner.programs_[level_.step - 1]),
        filter_(pyramid.window_filter()),
        waiting_(programs_.size()) {
    if (!count_stages) return;
    for (const Route& route : scanner.routes_) survivors_.emplace_back(route.size());
  }

  /// Takes the scans over a band together, tile by tile. The level's positions cover all of theirs.
  static void run(std::span<BandScan> scans, const PyramidLevel& level, const Band& band) {
    // Each thread keeps its buffers, whose size depends on the window and never on the picture.
    thread_local Tile tile;
    thread_local KernelRoom room;
    const int top = level.positions.y + band.first_row * level.step;
    for (int left = level.positions.x; left < level.positions.right(); left += kTileColumns) {
      IntegralTile::Shape shape;
      for (BandScan& scan : scans) scan.enter_tile(left, top, shape);
      tile.reset(level, left, top, shape);
      for (int row = 0; row < band.rows; row += kStripRows) {
        const Rows rows{top + row * level.step, std::min(kStripRows, band.rows - row)};
        for (BandScan& scan : scans) scan.scan_rows(tile, rows, row, room);
      }
      for (BandScan& scan : scans) scan.leave_tile(tile, room);
    }
  }

  ScanResult finish() && {
    // Stable, so that of a window's several routes the first is the one kept.
    std::vector<Hit>& hits = result_.hits;
    const auto place = [](const Hit& hit) { return std::tie(hit.y, hit.x); };
    std::stable_sort(hits.begin(), hits.end(),
                     [&](const Hit& a, const Hit& b) { return place(a) < place(b); });
    hits.erase(std::unique(hits.begin(), hits.end(),
                           [&](const Hit& a, const Hit& b) { return place(a) == place(b); }),
               hits.end());
    add_stage_counts();
    return std::move(result_);
  }

 private:
  /// Finds its columns in the tile that starts there, and makes the shape hold what they need.
  void enter_tile(int left, int top, IntegralTile::Shape& shape) {
    const Program& any = programs_.front();
    tile_left_ = left;
    tile_top_ = top;
    left_ = std::max(left, level_.positions.x);
    columns_ =
        steps_in(std::min(left + kTileColumns, level_.positions.right()) - left_, level_.step);
    if (columns_ <= 0) return;
    const int width = left_ - left + (columns_ - 1) * level_.step + any.window.width;
    // Any of the models may bring in the rows under its strip before another's turn.
    const int square_rows = any.layout.rows - (kTileRows - kStripRows) * level_.step;
    shape = {any.layout, std::max(shape.width, width),
             any.normalised ? square_rows : shape.square_rows, shape.tilted || any.tilted};
  }

  void scan_rows(Tile& tile, Rows rows, int row_in_band, KernelRoom& room) {
    const int step = level_.step;
    int top = std::max(rows.top, level_.positions.y);
    top += (top - level_.positions.y) % step;
    const int end = std::min(rows.top + rows.count * step, level_.positions.bottom());
    if (columns_ <= 0 || end <= top) return;
    const int count = steps_in(end - top, step);
    const Strip strip{
        .tile = &tile.down_to(top + (count - 1) * step + scanner_.cascade_.window.height),
        .x = left_ - tile_left_,
        .y = top - tile_top_,
        .rows = count,
        .columns = columns_,
        .first_row = row_in_band,
        .filter = filter_.get()};
    std::uint64_t contrasty = 0;
    for (std::size_t route = 0; route < programs_.size(); ++route)
      contrasty = scan_strip(programs_[route], strip, referee(route), room, waiting_[route]);
    result_.counts.windows += static_cast<std::uint64_t>(count) * columns_;
    result_.counts.contrasty_windows += contrasty;
  }

  void leave_tile(const Tile& tile, KernelRoom& room) {
    for (std::size_t route = 0; route < programs_.size(); ++route) {
      scan_packed(programs_[route], tile.integrals(), referee(route), room, waiting_[route]);
      const bool judged = !programs_[route].passes.empty();
      for (const Survivor& survivor : waiting_[route]) {
        result_.hits.push_back(hit_at(survivor.position));
        if (judged) result_.hits.back().strength = std::max(survivor.strength, 0.0F);
      }
      waiting_[route].clear();
    }
  }

  Referee referee(std::size_t route) {
    return {[this, route](int position, int checkpoints) {
              return passes_exactly(position,
                                    std::span(scanner_.routes_[route]).first(checkpoints));
            },
            survivors_.empty() ? nullptr : survivors_[route].data()};
  }

  Hit hit_at(int position) const {
    const int pitch = programs_.front().layout.pitch;
    return {level_index_, tile_left_ + position % pitch * level_.step,
            tile_top_ + position / pitch};
  }

  bool passes_exactly(int position, std::span<const int> stages) {
    if (!evaluator_) evaluator_.emplace(scanner_.cascade_);
    const Hit hit = hit_at(position);
    evaluator_->set_window(level_.cut(hit.x, hit.y, scanner_.cascade_.window));
    return evaluator_->run(stages).accepted;
  }

  void add_stage_counts() {
    if (survivors_.empty()) return;
    const std::vector<Stage>& stages = scanner_.cascade_.stages;
    ScanCounts& counts = result_.counts;
    counts.survivors.resize(stages.size());
    for (std::size_t route = 0; route < survivors_.size(); ++route) {
      std::uint64_t entering = counts.contrasty_windows;
      for (std::size_t i = 0; i < survivors_[route].size(); ++i) {
        const int stage = scanner_.routes_[route][i];
        counts.weak_evaluations += entering * stages[stage].weak.size();
        entering = counts.survivors[stage] = survivors_[route][i];
      }
    }
  }

  const Scanner& scanner_;
  const int level_index_;
  const PyramidLevel& level_;
  const std::vector<Program>& programs_;
  int tile_left_ = 0;
  int tile_top_ = 0;
  int left_ = 0;  ///< Of its first window in the tile.
  int columns_ = 0;
  std::unique_ptr<WindowFilter> filter_;
  std::vector<std::vector<Survivor>> waiting_;  ///< For each route, until the tile's end.
  std::vector<std::vector<std::uint64_t>> survivors_;
  std::optional<ReferenceEvaluator> evaluator_;
  ScanResult result_;
};

std::vector<Band> bands_of(const Pyramid& pyramid, int most_rows) {
  std::vector<Band> bands;
  for (int index = 0; index < std::ssize(pyramid.levels()); ++index) {
    add_bands(pyramid.levels()[index], index, most_rows, bands);
  }
  return bands;
}

Scanner::Scanner(const IntegralCascade& cascade, std::vector<Route> routes, Size largest_window)
    : cascade_(cascade), routes_(std::move(routes)) {
  if (largest_window.empty()) largest_window = cascade.window;
  for (int step = 1; step <= 2; ++step) {
    for (const Route& route : routes_) {
      programs_[step - 1].push_back(compile(cascade, route, step, largest_window));
    }
  }
}

std::vector<Scanner> Scanner::to_run_together(
    std::span<const IntegralCascade* const> cascades,
    std::vector<Route> (*routes)(const IntegralCascade&)) {
  Size largest;
  for (const IntegralCascade* cascade : cascades) {
    largest = {std::max(largest.width, cascade->window.width),
               std::max(largest.height, cascade->window.height)};
  }
  std::vector<Scanner> scanners;
  scanners.reserve(cascades.size());
  for (const IntegralCascade* cascade : cascades)
    scanners.emplace_back(*cascade, routes(*cascade), largest);
  return scanners;
}

ScanResult Scanner::scan(const Pyramid& pyramid, std::span<const Band> bands,
                         bool count_stages) const {
  std::vector<ScanResult> parts(bands.size());
  parallel_for(bands.size(), [&](std::size_t i) {
    BandScan scan(*this, pyramid, bands[i].level, count_stages);
    BandScan::run({&scan, 1}, pyramid.levels()[bands[i].level], bands[i]);
    parts[i] = std::move(scan).finish();
  });
  ScanResult result;
  for (const ScanResult& part : parts) append(result, part);
  return result;
}

std::vector<ScanResult> Scanner::scan_together(std::span<const Scanner> scanners,
                                               std::span<const Pyramid> pyramids,
                                               bool count_stages) {
  const std::vector<SharedLevel> levels = share_levels(pyramids);
  std::vector<Band> bands;
  for (int index = 0; index < std::ssize(levels); ++index) {
    add_bands(levels[index].level, index, kTileRows, bands);
  }
  std::vector<std::vector<ScanResult>> parts(bands.size());
  parallel_for(bands.size(), [&](std::size_t i) {
    const SharedLevel& shared = levels[bands[i].level];
    std::vector<BandScan> scans;
    scans.reserve(shared.users.size());
    for (const auto& [pyramid, level] : shared.users) {
      scans.emplace_back(scanners[pyramid], pyramids[pyramid], level, count_stages);
    }
    BandScan::run(scans, shared.level, bands[i]);
    for (BandScan& scan : scans) parts[i].push_back(std::move(scan).finish());
  });

  std::vector<ScanResult> results(scanners.size());
  for (std::size_t i = 0; i < bands.size(); ++i) {
    for (std::size_t user = 0; user < parts[i].size(); ++user) {
      append(results[levels[bands[i].level].users[user].pyramid], parts[i][user]);
    }
  }
  for (ScanResult& result : results) {
    std::stable_sort(result.hits.begin(), result.hits.end(),
                     [](const Hit& a, const Hit& b) { return a.level < b.level; });
  }
  return results;
}

}  // namespace haarvest
