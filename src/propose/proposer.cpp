#include "propose/proposer.h"

#include "propose/channels/scan.h"

namespace haarvest {
namespace {

std::vector<const IntegralCascade*> integral_among(const std::vector<const Proposer*>& proposers) {
  std::vector<const IntegralCascade*> cascades;
  for (const Proposer* proposer : proposers) {
    if (const auto* cascade = std::get_if<IntegralCascade>(proposer)) cascades.push_back(cascade);
  }
  return cascades;
}

}  // namespace

ProposerSet::ProposerSet(std::vector<const Proposer*> proposers)
    : proposers_(std::move(proposers)), integral_(integral_among(proposers_)) {}

ProposalLists ProposerSet::run(const Octaves& picture, std::span<const SizeRange> sizes,
                               std::span<const Cues> cues, const ScanRequest& request) const {
  std::vector<channels::LevelRange> ranges;
  ProposalLists integral;
  ProposalLists of_pyramids;
  bool scans_integral = false;
  for (std::size_t i = 0; i < proposers_.size(); ++i) {
    if (const auto* cascade = std::get_if<channels::ChannelCascade>(proposers_[i])) {
      ranges.emplace_back(levels_of(*cascade, sizes[i])).cues = &cues[i];
    } else if (const auto* pyramid = std::get_if<deep::DeepPyramid>(proposers_[i])) {
      of_pyramids.push_back(sizes[i].empty() ? std::vector<Proposal>()
                                             : propose(*pyramid, picture, sizes[i]));
    } else {
      integral.emplace_back();
      scans_integral |= !sizes[i].empty();
    }
  }
  if (scans_integral) integral = integral_.run(picture, request);
  std::array by_kind{std::move(integral), propose(picture, ranges, request.counts),
                     std::move(of_pyramids)};
  std::array<std::size_t, by_kind.size()> taken{};
  ProposalLists all;
  for (const Proposer* proposer : proposers_)
    all.push_back(std::move(by_kind[proposer->index()][taken[proposer->index()]++]));
  return all;
}

}  // namespace haarvest
