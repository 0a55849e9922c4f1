#include "detect/scanner.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>

#include "base/parallel.h"
#include "detect/strip_kernel.h"
#include "image/resize.h"
#include "model/judge.h"

namespace haarvest {
namespace {

/// Few enough for a strip's integrals to stay in cache, and enough to fill groups of blocks.
constexpr int kStripRows = 16;

/// Each thread keeps its buffers, whose size depends on the window and never on the picture.
struct Workspace {
  Resampler resampler;
  IntegralTile tile;
  StripState strip;
  std::vector<std::uint8_t> pixels;
};

int steps_in(int positions, int step) { return (positions + step - 1) / step; }

}  // namespace

class Scanner::BandScan {
 public:
  BandScan(const Scanner& scanner, const Pyramid& pyramid, Band band, bool count_stages)
      : scanner_(scanner),
        level_(pyramid.levels()[band.level]),
        programs_(scanner.programs_[level_.step - 1]),
        band_(band),
        top_(level_.positions.y + band.first_row * level_.step),
        skips_(pyramid.like_opencv() ? band.rows : 0) {
    if (!count_stages) return;
    for (const Route& route : scanner.routes_) survivors_.emplace_back(route.size());
  }

  ScanResult run() && {
    thread_local Workspace workspace;
    for (left_ = level_.positions.x; left_ < level_.positions.right(); left_ += kTileColumns) {
      scan_tile(workspace);
    }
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
  void scan_tile(Workspace& work) {
    const Program& any = programs_.front();
    const int step = level_.step;
    const int columns = steps_in(std::min(kTileColumns, level_.positions.right() - left_), step);
    const int width = (columns - 1) * step + any.window.width;
    const auto height_for = [&](int rows) { return (rows - 1) * step + any.window.height; };
    work.resampler.reset(level_.source, level_.size, left_, width);
    work.tile.reset({any.layout, width, any.normalised, any.tilted});
    work.pixels.resize(width + IntegralTile::kSlack + Resampler::kSlack);

    Strip strip{.columns = columns, .arbitrate = [this](int position, int checkpoints) {
                  return passes_exactly(position, checkpoints);
                }};
    for (strip_row_ = 0; strip_row_ < band_.rows; strip_row_ += kStripRows) {
      strip.rows = std::min(kStripRows, band_.rows - strip_row_);
      while (work.tile.rows() < height_for(strip_row_ + strip.rows)) {
        work.resampler.row(top_ + work.tile.rows(), work.pixels.data());
        work.tile.append(work.pixels.data());
      }
      strip.integrals = work.tile.row(strip_row_ * step);
      strip.skips = skips_.empty() ? nullptr : &skips_[strip_row_];
      for (route_ = 0; route_ < programs_.size(); ++route_) {
        strip.survivors = survivors_.empty() ? nullptr : survivors_[route_].data();
        scan_strip(programs_[route_], strip, work.strip);
        collect_hits(work.strip);
      }
      result_.counts.windows += static_cast<std::uint64_t>(strip.rows) * columns;
      result_.counts.contrasty_windows += work.strip.contrasty_windows;
    }
  }

  Hit hit_at(int position) const {
    const int pitch = programs_.front().layout.pitch;
    return {band_.level, left_ + position % pitch * level_.step,
            top_ + strip_row_ * level_.step + position / pitch};
  }

  void collect_hits(const StripState& state) {
    for (std::size_t i = 0; i < state.block_count; ++i) {
      for (std::uint32_t alive = state.blocks[i].alive; alive != 0; alive &= alive - 1) {
        const int position = state.blocks[i].position + std::countr_zero(alive);
        result_.hits.push_back(hit_at(position));
        result_.hits.back().strength = std::max(state.strengths[position], 0.0F);
      }
    }
  }

  bool passes_exactly(int position, int checkpoints) {
    if (!judge_) judge_.emplace(scanner_.cascade_);
    const Hit hit = hit_at(position);
    judge_->look_at(level_.cut(hit.x, hit.y, scanner_.cascade_.window));
    return judge_->run(std::span(scanner_.routes_[route_]).first(checkpoints)).accepted;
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
  const Level& level_;
  const std::vector<Program>& programs_;
  const Band band_;
  const int top_;
  int left_ = 0;
  int strip_row_ = 0;
  std::size_t route_ = 0;
  std::vector<std::uint8_t> skips_;
  std::vector<std::vector<std::uint64_t>> survivors_;
  std::optional<Judge> judge_;
  ScanResult result_;
};

std::vector<Band> bands_of(const Pyramid& pyramid, int most_rows) {
  std::vector<Band> bands;
  for (int index = 0; index < std::ssize(pyramid.levels()); ++index) {
    const Level& level = pyramid.levels()[index];
    if (level.positions.empty()) continue;
    const int rows = steps_in(level.positions.height, level.step);
    const int even_share = steps_in(rows, steps_in(rows, most_rows));
    for (int row = 0; row < rows; row += even_share) {
      bands.push_back({index, row, std::min(even_share, rows - row)});
    }
  }
  return bands;
}

Scanner::Scanner(const CascadeData& cascade, std::vector<Route> routes)
    : cascade_(cascade), routes_(std::move(routes)) {
  for (int step = 1; step <= 2; ++step) {
    for (const Route& route : routes_) programs_[step - 1].push_back(compile(cascade, route, step));
  }
}

ScanResult Scanner::scan(const Pyramid& pyramid, std::span<const Band> bands,
                         bool count_stages) const {
  std::vector<ScanResult> parts(bands.size());
  parallel_for(bands.size(), [&](std::size_t i) {
    parts[i] = BandScan(*this, pyramid, bands[i], count_stages).run();
  });
  ScanResult result;
  for (const ScanResult& part : parts) {
    result.hits.insert(result.hits.end(), part.hits.begin(), part.hits.end());
    result.counts += part.counts;
  }
  return result;
}

}  // namespace haarvest
