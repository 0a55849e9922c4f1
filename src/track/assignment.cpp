#include "track/assignment.h"

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

namespace haarvest {

std::vector<Pairing> best_assignment(const std::vector<Pairing>& possible) {
  constexpr double kRounding = 1e-9;
  std::size_t rows = 0;
  std::size_t columns = 0;
  for (const Pairing& pair : possible) {
    rows = std::max(rows, pair.row + 1);
    columns = std::max(columns, pair.column + 1);
  }
  std::vector<std::vector<const Pairing*>> choices(rows);
  for (const Pairing& pair : possible) choices[pair.row].push_back(&pair);

  std::vector<const Pairing*> of_row(rows);
  std::vector<const Pairing*> of_column(columns);
  // Each row in turn starts the best chain in which a row takes a column from another, and the
  // last takes a free column or goes without.
  for (std::size_t first = 0; first < rows; ++first) {
    if (choices[first].empty()) continue;
    std::vector<const Pairing*> taken_by(columns);
    std::vector<double> chain_gain(columns);
    const Pairing* last = nullptr;
    double best = 0;
    for (std::deque<std::pair<std::size_t, double>> open{{first, 0.0}}; !open.empty();
         open.pop_front()) {
      const auto [row, so_far] = open.front();
      for (const Pairing* pair : choices[row]) {
        const Pairing* ousted = of_column[pair->column];
        const double gain = so_far + pair->gain - (ousted ? ousted->gain : 0);
        if (pair == ousted ||
            (taken_by[pair->column] && gain <= chain_gain[pair->column] + kRounding))
          continue;
        taken_by[pair->column] = pair;
        chain_gain[pair->column] = gain;
        if (ousted) open.emplace_back(ousted->row, gain);
        if (gain > best) std::tie(best, last) = std::pair(gain, pair);
      }
    }
    if (last && of_column[last->column]) of_row[of_column[last->column]->row] = nullptr;
    while (last) {
      of_column[last->column] = last;
      const Pairing* given_up = std::exchange(of_row[last->row], last);
      last = given_up ? taken_by[given_up->column] : nullptr;
    }
  }
  std::vector<Pairing> chosen;
  for (const Pairing* pair : of_row) {
    if (pair) chosen.push_back(*pair);
  }
  return chosen;
}

}  // namespace haarvest
