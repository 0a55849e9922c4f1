#pragma once

// How the trees and the heads on deep channels join. docs/methods.md gives the reasons.

#include "model/branch.h"

namespace haarvest {

/// The deep proposer's proposals, a list for each of the model's branches.
ProposalLists deep_proposals(const Cascade& model, const Octaves& picture, Size frame);

/// Where one branch's trees need look, given its list of those.
Cues cues_from(const DeepChannels& channels, std::span<const Proposal> of_deep, Size frame);

/// Joins those lists to the proposals of the trees, which then hold opinions. The refiner passes
/// over those which could not reach `min_score`, whatever it said.
void gather_opinions(const Cascade& model, const Octaves& picture, Size frame, double min_score,
                     ProposalLists of_deep, std::span<std::vector<Proposal>> found);

/// The blended proposal for a picture that is all one box. `of_trees` has theirs, unless they
/// rejected it.
std::vector<Proposal> opinion_of_crop(const Cascade& model, const Branch& branch,
                                      const Octaves& crop, std::vector<Proposal> of_trees);

/// The log odds that each witness gives a proposal. One that the model lacks, or that cannot judge
/// the box, follows the others.
std::array<double, 3> testimony_on(const DeepChannels& channels, const Proposal& proposal,
                                   Size frame);

/// Makes each proposal's box and scores from its opinions, and keeps the best of those that are one
/// object. Their opinions may come from a model with more heads or cuts than this branch has.
std::vector<Proposal> blend(const Branch& branch, std::vector<Proposal> proposals, Size frame);

}  // namespace haarvest
