#pragma once

#include <vector>

#include "channels/trees.h"

namespace haarvest {

/// A head's leaves, without loss, as runtime/channels/model.c reads them. Each tree's leaves lie on
/// a grid, and the tree with the most points on its grid decides how wide all the codes are.
struct PackedLeaves {
  unsigned bits = 1;
  int base = 0;
  std::vector<int> bytes;
};

PackedLeaves pack_leaves(const channels::Trees& trees);

}  // namespace haarvest
