#pragma once

#include "train/corpus/corpus.h"

namespace haarvest::channels {

/// Whether the training objects show that their mirror images are objects of the same class: no
/// class mostly faces one way, as lettering does, and none looks like another's mirror image.
bool has_mirror_symmetry(const Corpus& corpus, ProgressMonitor& monitor);

}  // namespace haarvest::channels
