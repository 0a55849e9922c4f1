#pragma once

// What is done to the boxes of every format. Each adds its notes and problems to `set`.

#include <vector>

#include "dataset/listings.h"

namespace haarvest {

/// Gives each class one spelling, completes `set.classes`, and removes the boxes of classes that
/// are not `wanted`. Returns those of `wanted` that the set does not have.
std::vector<std::string> choose_classes(std::vector<Listing>& listings,
                                        const std::vector<std::string>& wanted, SceneSet& set);

/// A picture is unfinished if a point or a line in it may stand for an object that has no box.
/// Call it before the classes are chosen.
void judge_points_and_lines(std::vector<Listing>& listings, SceneSet& set);

/// Turns and scales boxes to the pictures as they are, and marks those that lie outside as bad. A
/// picture of another shape is unfinished, and also a problem unless the set `has_page`, in which
/// it can be labelled again.
void fit_to_pictures(std::vector<Listing>& listings, const HeaderReader& read_header, bool has_page,
                     SceneSet& set);

/// A few are passed over, and many are problems. A picture is unfinished if one of them may be an
/// object in it, or if it has no other box.
void remove_bad_boxes(std::vector<Listing>& listings, SceneSet& set);

/// A class that has one box, beside others that have many, may be a slip.
void note_lone_classes(SceneSet& set);

/// Throws Error if the pictures are more likely scenes that lack their labels.
void require_likely_crops(const std::vector<Scene>& pictures, const std::filesystem::path& source,
                          const HeaderReader& read_header);

}  // namespace haarvest
