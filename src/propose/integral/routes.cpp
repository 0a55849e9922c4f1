#include "propose/integral/routes.h"

#include <algorithm>
#include <numeric>

namespace haarvest {

bool IntegralCascade::has_stage_tree() const {
  for (int i = 0; i < std::ssize(stages); ++i) {
    if (parent_of(*this, i) != i - 1) return true;
  }
  return false;
}

std::vector<int> last_stages(const IntegralCascade& cascade) {
  std::vector<bool> followed(cascade.stages.size());
  std::vector<int> last = chain_of(cascade);
  for (const int stage : last) {
    if (const int parent = parent_of(cascade, stage); parent >= 0) followed[parent] = true;
  }
  std::erase_if(last, [&](int stage) { return followed[stage]; });
  return last;
}

std::vector<Route> routes_of(const IntegralCascade& cascade) {
  std::vector<Route> routes;
  for (const int last : last_stages(cascade)) {
    Route& route = routes.emplace_back();
    for (int stage = last; stage >= 0; stage = parent_of(cascade, stage)) route.push_back(stage);
    std::reverse(route.begin(), route.end());
  }
  return routes;
}

Route chain_of(const IntegralCascade& cascade) {
  Route chain(cascade.stages.size());
  std::iota(chain.begin(), chain.end(), 0);
  return chain;
}

}  // namespace haarvest
