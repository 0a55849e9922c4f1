#include "propose/integral/haar/operation.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

namespace haarvest {
namespace {

/// A rectangle's extent along the two axes that its sides follow.
Rect in_own_axes(const Rect& r, bool tilted) {
  return tilted ? Rect{r.x + r.y, r.y - r.x, 2 * r.width, 2 * r.height} : r;
}

/// The furthest from 0 that any pixels can take the feature's value.
double reach_of(const Feature& feature) {
  std::array<int, 6> xs{};
  std::array<int, 6> ys{};
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Rect rect = in_own_axes(feature.rects[i / 2 % feature.rects.size()].rect, feature.tilted);
    xs[i] = i % 2 == 0 ? rect.x : rect.right();
    ys[i] = i % 2 == 0 ? rect.y : rect.bottom();
  }
  std::sort(xs.begin(), xs.end());
  std::sort(ys.begin(), ys.end());
  std::array<double, 2> by_sign{};
  for (std::size_t i = 1; i < xs.size(); ++i) {
    for (std::size_t j = 1; j < ys.size(); ++j) {
      const Rect cell{xs[i - 1], ys[j - 1], xs[i] - xs[i - 1], ys[j] - ys[j - 1]};
      if (cell.empty()) continue;
      double weight = 0;
      for (const WeightedRect& part : feature.rects) {
        if (!intersect(cell, in_own_axes(part.rect, feature.tilted)).empty()) weight += part.weight;
      }
      const std::int64_t pixels = feature.tilted ? (cell.area() + 1) / 2 : cell.area();
      by_sign[weight > 0 ? 1 : 0] += 255 * std::abs(weight) * static_cast<double>(pixels);
    }
  }
  return std::max(by_sign[0], by_sign[1]);
}

/// Whether OpenCV's float arithmetic on this feature never rounds, so that integers match it.
bool is_exact_in_integers(const Feature& feature) {
  double terms = 0;
  for (const auto& [rect, weight] : feature.rects) {
    if (weight != std::rint(weight)) return false;
    terms += std::abs(weight) * (255.0 * static_cast<double>(rect.area()) + 1);
  }
  return terms * (feature.tilted ? 2 : 1) <= 0x1p24;
}

/// In both halves of a word, which a vector takes from memory at no cost.
std::uint32_t doubled(int weight) { return static_cast<std::uint16_t>(weight) * 0x10001U; }

/// Each corner's coefficient and offset. Rectangles that touch share corners.
using Terms = std::vector<std::pair<int, std::int32_t>>;

Terms corner_terms(const Feature& feature, const IntegralLayout& layout) {
  constexpr std::array<int, 4> kSigns{1, -1, -1, 1};
  Terms terms;
  for (const auto& [rect, weight] : feature.rects) {
    const auto corners = split_rect(rect, feature.tilted, layout).corners;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const auto same = std::find_if(terms.begin(), terms.end(),
                                     [&](const auto& term) { return term.second == corners[i]; });
      (same == terms.end() ? terms.emplace_back(0, corners[i]) : *same).first +=
          kSigns[i] * static_cast<int>(weight);
    }
  }
  return terms;
}

/// An operation of the shape, if the terms are its pattern times `factor`.
std::optional<Operation> match(Terms terms, Shape shape, int factor, std::span<const int> pattern) {
  if (terms.size() != pattern.size()) return std::nullopt;
  Operation op{.shape = shape, .weight = doubled(factor)};
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const auto term = std::find_if(terms.begin(), terms.end(),
                                   [&](const auto& t) { return t.first == factor * pattern[i]; });
    if (term == terms.end()) return std::nullopt;
    op.corners[i] = term->second;
    terms.erase(term);
  }
  return op;
}

/// Whether rectangle 1 lies in rectangle 0, and it and the rest each have a sum of 16 bits.
bool has_two_small_parts(const Feature& feature) {
  const Rect whole = in_own_axes(feature.rects[0].rect, feature.tilted);
  const Rect part = in_own_axes(feature.rects[1].rect, feature.tilted);
  const std::int64_t larger = std::max(part.area(), whole.area() - part.area());
  return intersect(whole, part) == part && 255 * larger / (feature.tilted ? 2 : 1) <= UINT16_MAX;
}

std::optional<Operation> integer_operation(const Feature& feature, const IntegralLayout& layout) {
  constexpr std::array kEdge{1, 1, -1, -1, 2, -2};
  constexpr std::array kChecker{1, 1, 1, 1, -2, -2, -2, -2, 4};
  if (!is_exact_in_integers(feature)) return std::nullopt;
  const bool narrow = reach_of(feature) <= INT16_MAX;
  if (narrow) {
    const Terms terms = corner_terms(feature, layout);
    if (auto op = match(terms, Shape::kEdge, 1, kEdge)) return op;
    for (const int sign : {1, -1}) {
      if (auto op = match(terms, Shape::kChecker, sign, kChecker)) return op;
    }
  }
  if (feature.rects.size() != 2 || feature.rects[0].weight != -1) return std::nullopt;
  if (!narrow && !has_two_small_parts(feature)) return std::nullopt;
  const auto weight = static_cast<int>(feature.rects[1].weight);
  Operation op{.shape = narrow ? Shape::kTwoRects : Shape::kTwoParts,
               .weight = narrow ? doubled(weight) : static_cast<std::uint32_t>(weight - 1)};
  auto* corner = op.corners.data();
  for (const WeightedRect& part : feature.rects)
    corner = std::copy_n(split_rect(part.rect, feature.tilted, layout).corners.data(), 4, corner);
  return op;
}

}  // namespace

Operation haar_operation(const Feature& feature, const IntegralLayout& layout,
                         std::vector<SplitRect>& rects) {
  if (const auto op = integer_operation(feature, layout)) return *op;
  return wide_operation(feature, layout, rects);
}

}  // namespace haarvest
