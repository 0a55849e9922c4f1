#pragma once

// Which sizes of object a search covers. docs/methods.md gives the reasons.

#include "model/branch.h"

namespace haarvest {

/// All of a model that decides its sizes, which is known before it is trained. It borrows the
/// branches.
struct ModelSizes {
  ModelSizes(const std::vector<Branch>& all, const ModelInfo& info)
      : branches(all), picture_size(info.picture_size) {}
  ModelSizes(const Cascade& model) : ModelSizes(model.branches(), *model) {}

  const std::vector<Branch>& branches;
  int picture_size;
};

/// Throws OptionError for limits that leave the model no size.
void validate_sizes(const DetectOptions& options, const Cascade& model);

/// A branch is searched from its least size upwards, and from a smaller one in a picture that is
/// smaller than its training pictures. Limits cut that short only where no box within them could
/// come from. A limit under the model's sizes lowers every branch's in proportion.
SizeRange sizes_to_search(const ModelSizes& model, const Branch& branch, Size frame,
                          const DetectOptions& options);

/// A model that does not know the size of its training pictures may search so many octaves more.
int most_descents(const ModelSizes& model, Size frame, const DetectOptions& options);

/// Whether what such a model has found, down to `descents` octaves lower, suggests that there are
/// smaller objects. There is a list for each branch.
bool calls_for_descent(const Cascade& model, std::span<const std::vector<Proposal>> found,
                       const ScanRequest& request, int descents);

/// The least size that may be searched for a class, or for any if it is unset.
double least_searched(const Cascade& model, std::optional<int> class_index, Size frame,
                      const DetectOptions& options);

bool is_within_limits(const Rect& box, const DetectOptions& options);

/// The power of two by which the picture can be shrunk, with the same windows searched and detail
/// enough for the refiners.
int harmless_shrink(const ModelSizes& model, Size frame, const DetectOptions& options);

}  // namespace haarvest
