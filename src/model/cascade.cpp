#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/text.h"
#include "model/branch.h"
#include "model/provenance.h"
#include "propose/integral/family.h"

namespace haarvest {
namespace {

using channels::check_range;
using channels::kLogOddsUnit;

void check_calibration(const Calibration& calibration) {
  const auto [slope, offset, least_odds] = calibration;
  check_range("the calibration's slope", slope, 1, 16 * kLogOddsUnit);
  check_range("the calibration's offset", offset, -64 * kLogOddsUnit, 64 * kLogOddsUnit);
  check_range("the calibration's least odds", least_odds, 0, kLogOddsUnit);
}

void check_branch(const Branch& branch, std::vector<bool>& classes_seen) {
  constexpr int kGreatestSize = 1 << 21;
  if (branch.classes.empty()) fail("has no class");
  for (const int index : branch.classes) {
    check_range("a class's number", index, 0, std::ssize(classes_seen) - 1);
    if (classes_seen[index]) fail("class {} is in a group already", index);
    classes_seen[index] = true;
  }
  if (branch.sizes) {
    const auto least = std::llround(branch.sizes->least);
    check_range("the least size", least, 1, kGreatestSize);
    check_range("the greatest size", std::llround(branch.sizes->greatest), least, kGreatestSize);
  }
  check_range("the suppression", branch.suppression, 1, 100);
  check_calibration(branch.calibration.value_or(Calibration()));
  if (branch.deep) {
    check_calibration(branch.deep->cascade_calibration);
    for (const int belief : branch.deep->beliefs)
      check_range("a belief", belief, 1, 16 * kLogOddsUnit);
  }
  std::visit([](const auto& proposer) { validate(proposer); }, branch.proposer);
  for (const channels::TreeHeads& refiner : branch.refiners)
    validate(refiner, static_cast<int>(branch.classes.size()));
}

std::vector<Branch> one_branch(IntegralCascade cascade) {
  std::vector<Branch> branches(1);
  branches.front().proposer = std::move(cascade);
  return branches;
}

}  // namespace

Cascade::Cascade(IntegralCascade cascade, ModelInfo info)
    : Cascade(one_branch(std::move(cascade)), std::move(info)) {}

Cascade::Cascade(std::vector<Branch> branches, ModelInfo info)
    : branches_(std::make_shared<const std::vector<Branch>>(std::move(branches))),
      info_(std::make_shared<const ModelInfo>(std::move(info))) {
  constexpr int kMostBranches = 256;
  if (!std::isfinite(info_->min_score)) fail("the default threshold is not a finite number");
  std::set<std::string_view> seen;
  for (const std::string& name : info_->classes) {
    if (!seen.insert(name).second) fail("has the class {} twice", excerpt(name));
  }
  check_range("the picture size", info_->picture_size, 0, INT32_MAX);
  check_range("the count of groups", std::ssize(*branches_), 1, kMostBranches);
  if (integral() != nullptr && seen.size() > 1)
    fail("has {} classes, but {} features tell one", seen.size(), traits_of(feature_type()).label);
  std::vector<bool> classes_seen(class_count(*info_));
  for (std::size_t i = 0; i < branches_->size(); ++i) {
    located(integral() != nullptr ? "" : fmt::format("group {}", i),
            [&] { check_branch((*branches_)[i], classes_seen); });
  }
}

const IntegralCascade* Cascade::integral() const {
  return std::get_if<IntegralCascade>(&branches_->front().proposer);
}

FeatureType Cascade::feature_type() const {
  return integral() != nullptr ? integral()->feature_type : FeatureType::kChannels;
}

int Cascade::weak_count() const {
  int count = 0;
  for (const Branch& branch : *branches_) {
    count +=
        std::visit([](const auto& proposer) { return proposer.weak_count(); }, branch.proposer);
    for (const channels::TreeHeads& refiner : branch.refiners) count += refiner.weak_count();
  }
  return count;
}

bool Cascade::gives_confidences() const { return branches_->front().calibration.has_value(); }

bool Cascade::operator==(const Cascade& other) const {
  return *info_ == *other.info_ && *branches_ == *other.branches_;
}

const IntegralCascade& require_integral(const Cascade& model, std::string_view refusal) {
  if (model.integral() == nullptr)
    fail("{} channel features; train with `features=haar` or `features=lbp`", refusal);
  return *model.integral();
}

Cascade mirrored(const Cascade& cascade) {
  if (const IntegralCascade* stages = cascade.integral())
    return Cascade(integral_family(stages->feature_type).mirrored(*stages), *cascade);
  std::vector<Branch> branches = cascade.branches();
  for (Branch& branch : branches) branch.mirrored = !branch.mirrored;
  return {std::move(branches), *cascade};
}

const deep::DeepPyramid* pyramid_of(const Cascade& model) {
  return std::get_if<deep::DeepPyramid>(&model.branches().front().proposer);
}

const DeepChannels* deep_channels_of(const Cascade& model) {
  const std::optional<DeepPart>& part = model.branches().front().deep;
  return part ? part->channels.get() : nullptr;
}

Cascade without_deep_channels(const Cascade& model) {
  if (deep_channels_of(model) == nullptr) return model;
  ModelInfo info = *model;
  info.min_score = deep_channels_of(model)->cascade_min_score;
  std::erase_if(info.provenance, [](const auto& entry) { return entry.first == kHeldOutNote; });
  for (auto& [name, value] : info.provenance) {
    if (name == kCascadeHeldOutNote) name = kHeldOutNote;
  }
  std::vector<Branch> branches = model.branches();
  for (Branch& branch : branches)
    branch.calibration = std::exchange(branch.deep, {}).value().cascade_calibration;
  return {std::move(branches), std::move(info)};
}

Cascade stricter(const Cascade& model, double spreads) {
  std::vector<Branch> branches = model.branches();
  for (Branch& branch : branches)
    std::visit([&](auto& proposer) { proposer = stricter(proposer, spreads); }, branch.proposer);
  return {std::move(branches), *model};
}

}  // namespace haarvest
