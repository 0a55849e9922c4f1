#pragma once

#include "model/branch.h"

namespace haarvest {

/// A thread keeps the buffers of a picture of up to so many pixels for the next one.
inline constexpr std::int64_t kLargestBufferedFrame = std::int64_t{4096} * 2160;

/// Moves an overhanging box inside the picture, and cuts it only if it is larger: so it keeps to
/// the size limits, and can be used to slice the picture.
Rect confined(Rect box, Size picture);

/// The one path from a picture to its detections, for models of any kind: sizes, proposers,
/// refiners, the merger, calibration and filters. Immutable.
class Search {
 public:
  explicit Search(std::vector<Cascade> models);

  const std::vector<Cascade>& models() const { return models_; }
  bool uses_colour() const;

  /// The whole path, at every angle.
  std::vector<Detection> run(PictureView picture, const ScanRequest& request) const;

  /// The path as far as the refiners: a list for each branch of each model.
  ProposalLists find(PictureView picture, const ScanRequest& request) const;
  /// Weighs their sizes, and merges them. The lists may come from models that differ in their
  /// calibration and threshold.
  ProposalLists merge(ProposalLists found, Size frame) const;
  /// The rest of the path, but for the threshold, for a picture of this size. Best first.
  std::vector<Detection> report(const ProposalLists& merged, Size picture,
                                const ScanRequest& request) const;

  /// The refiners alone, on the whole crop. For one model.
  CropScore score_crop(PictureView crop) const;

 private:
  struct Member {
    int model = 0;
    const Branch* branch = nullptr;
  };

  /// The branches that see the picture as it is, or those that see its mirror image.
  struct Pass {
    Pass(const std::vector<Member>& all, bool on_mirror_image);

    bool mirrored;
    std::vector<std::size_t> members;
    ProposerSet proposers;
  };

  static std::vector<Member> members_of(const std::vector<Cascade>& models);
  /// Throws Error for a gray picture if a model needs colour.
  PictureView as_needed(PictureView picture) const;
  /// The lists of one model.
  std::span<std::vector<Proposal>> lists_of(int model, ProposalLists& all) const;
  /// Adds the refined proposals of a pass, at the usual sizes or in the octave that lies `descents`
  /// under them. False if no model called for that.
  bool add_proposals(const Pass& pass, const Octaves& picture, const ScanRequest& request,
                     std::span<const Cues> cues, int descents, ProposalLists& found) const;
  /// Adds all that a pass finds in its picture.
  void run_pass(const Pass& pass, PictureView picture, const ScanRequest& request,
                ProposalLists& found) const;
  /// Adds the detections of objects that are turned by `angle`.
  void search_at(double angle, PictureView picture, ScanRequest request,
                 std::vector<Detection>& found) const;

  std::vector<Cascade> models_;
  std::vector<Member> members_;
  std::array<Pass, 2> passes_;
};

}  // namespace haarvest
