#include "dataset/corrections.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/errors.h"
#include "base/name_key.h"
#include "base/parallel.h"
#include "base/text.h"
#include "dataset/cells.h"
#include "scene/size_mismatch.h"

namespace haarvest {
namespace {

/// Spellings with one name_key are one class. So are those that differ in letter case, unless the
/// set lists both.
class Spellings {
 public:
  /// Removes the repeats from `stated`.
  explicit Spellings(std::vector<std::string>& stated) {
    std::erase_if(stated, [&](const std::string& name) {
      caseless_.emplace(caseless_name_key(name), name);
      return !stated_.emplace(name_key(name), name).second;
    });
  }

  std::string of(const std::string& name) {
    if (name.empty()) return name;
    if (const auto own = stated_.find(name_key(name)); own != stated_.end()) return own->second;
    const auto [place, is_new] = caseless_.emplace(caseless_name_key(name), name);
    if (is_new) unstated.push_back(name);
    return place->second;
  }

  std::vector<std::string> unstated;

 private:
  std::map<std::string, std::string> stated_;
  std::map<std::string, std::string> caseless_;
};

/// Resizing rounds each side to a whole pixel.
bool in_proportion(Size a, Size b) {
  const std::int64_t cross = std::int64_t{a.width} * b.height - std::int64_t{a.height} * b.width;
  return std::abs(cross) <= std::max(a.width + a.height, b.width + b.height);
}

/// From stored pixels of this size to those shown, by EXIF's orientations 5 to 8.
void turn(Annotation& box, Size stored, int orientation) {
  if (orientation == 6 || orientation == 7) box.y = stored.height - box.y - box.height;
  if (orientation == 7 || orientation == 8) box.x = stored.width - box.x - box.width;
  std::swap(box.x, box.y);
  std::swap(box.width, box.height);
}

enum class Fit : std::uint8_t { kAsStated, kTurned, kScaled, kImpossible };

Fit fit_boxes(Listing& listing, const PictureHeader& header) {
  Size stated = std::exchange(listing.stated_size, {});
  if (stated.empty() || stated == header.size) return Fit::kAsStated;
  const bool turned = !in_proportion(stated, header.size);
  if (turned) {
    if (header.orientation < 5 || !in_proportion({stated.height, stated.width}, header.size)) {
      listing.stated_size = stated;
      return Fit::kImpossible;
    }
    for (Annotation& box : listing.boxes) turn(box, stated, header.orientation);
    std::swap(stated.width, stated.height);
  }
  const double across = static_cast<double>(header.size.width) / stated.width;
  const double down = static_cast<double>(header.size.height) / stated.height;
  for (Annotation& box : listing.boxes) {
    box = {box.x * across, box.y * down, box.width * across, box.height * down,
           false,          box.ignored,  box.name,           box.confidence};
  }
  return turned ? Fit::kTurned : Fit::kScaled;
}

template <typename Fault>
void mark_bad_boxes(Listing& listing, const Fault& fault_of) {
  std::erase_if(listing.boxes, [&](const Annotation& box) {
    const std::string fault = fault_of(box);
    const bool is_unreadable = !std::isfinite(box.x + box.y + box.width + box.height);
    if (!fault.empty() && (is_unreadable || !box.ignored)) {
      const std::string of_class = box.name.empty() ? "" : " of class " + excerpt(box.name);
      listing.bad_boxes.push_back({box.name,
                                   fmt::format("{}: a box{} {}", listing.origin, of_class, fault),
                                   is_unreadable});
    }
    return !fault.empty();
  });
}

std::string fault_in_shape(const Annotation& box) {
  if (!std::isfinite(box.x + box.y + box.width + box.height))
    return "lacks some of its numbers, or has a shape that cannot be read";
  if (box.width <= 0 || box.height <= 0)
    return fmt::format("is empty: it is {:g}x{:g}", box.width, box.height);
  const bool outside =
      box.x >= 1 || box.y >= 1 || box.x + box.width <= 0 || box.y + box.height <= 0;
  return box.relative && outside ? "lies wholly outside its picture" : "";
}

/// Empty if it cannot be read, which is reported when the picture is.
PictureHeader header_of(const std::filesystem::path& file, const HeaderReader& read_header) {
  try {
    return read_header(file);
  } catch (const Error&) {
    return {};
  }
}

/// Both are in the same units. A key point may lie a little outside its object's box.
bool belongs_to(const Annotation& point, const Annotation& box) {
  constexpr double kReach = 0.6;
  return std::abs(point.x + point.width / 2 - box.x - box.width / 2) <= kReach * box.width &&
         std::abs(point.y + point.height / 2 - box.y - box.height / 2) <= kReach * box.height;
}

}  // namespace

void judge_points_and_lines(std::vector<Listing>& listings, SceneSet& set) {
  if (std::ranges::all_of(listings, [](const Listing& l) { return l.points_and_lines.empty(); }))
    return;
  std::set<std::string> boxed;
  for (const Listing& listing : listings) {
    for (const Annotation& box : listing.boxes) boxed.insert(caseless_name_key(box.name));
  }
  std::vector<std::string> unboxed;
  std::vector<std::string> faults;
  for (Listing& listing : listings) {
    for (const Annotation& point : listing.points_and_lines) {
      const bool has_place = !std::isnan(point.x);
      const auto holds = [&](const Annotation& box) { return belongs_to(point, box); };
      if (listing.unfinished || std::ranges::any_of(listing.boxes, holds)) continue;
      if (!boxed.contains(caseless_name_key(point.name)) && !(has_place && listing.boxes.empty())) {
        add_new({excerpt(point.name)}, unboxed);
        continue;
      }
      listing.unfinished = true;
      faults.push_back(fmt::format("{}: has {} of class {}, but no box or outline for it",
                                   listing.origin, has_place ? "points or lines" : "an object",
                                   excerpt(point.name)));
    }
  }
  if (!unboxed.empty())
    set.notes.push_back("Passing over the classes that have no box or outline: " +
                        some_of(unboxed));
  if (faults.empty()) return;
  set.notes.push_back(fmt::format("Leaving out {} with an object that has no box:\n  {}",
                                  counted(faults.size(), "picture"), some_of(faults, "\n  ")));
  set.passed_over.insert(set.passed_over.end(), faults.begin(), faults.end());
}

std::vector<std::string> choose_classes(std::vector<Listing>& listings,
                                        const std::vector<std::string>& wanted, SceneSet& set) {
  Spellings spellings(set.classes);
  for (Listing& listing : listings) {
    for (Annotation& box : listing.boxes) box.name = spellings.of(box.name);
    for (BadBox& box : listing.bad_boxes) box.name = spellings.of(box.name);
  }
  std::sort(spellings.unstated.begin(), spellings.unstated.end(), comes_before);
  add_new(spellings.unstated, set.classes);
  if (wanted.empty() || set.classes.empty()) return {};
  std::set<std::string> chosen{""};
  std::vector<std::string> missing;
  for (const std::string& name : wanted) {
    const std::string spelt = spellings.of(name);
    chosen.insert(spelt);
    if (std::find(set.classes.begin(), set.classes.end(), spelt) == set.classes.end())
      missing.push_back(name);
  }
  const auto is_other = [&](const auto& box) { return !chosen.contains(box.name); };
  for (Listing& listing : listings) {
    std::erase_if(listing.boxes, is_other);
    std::erase_if(listing.bad_boxes, is_other);
  }
  if (missing.empty())
    std::erase_if(set.classes, [&](const std::string& name) { return !chosen.contains(name); });
  return missing;
}

void fit_to_pictures(std::vector<Listing>& listings, const HeaderReader& read_header, bool has_page,
                     SceneSet& set) {
  std::vector<Fit> fits(listings.size(), Fit::kAsStated);
  std::vector<Size> sizes(listings.size());
  parallel_for(listings.size(), [&](std::size_t i) {
    Listing& listing = listings[i];
    mark_bad_boxes(listing, fault_in_shape);
    if (listing.boxes.empty() || listing.boxes.front().relative) {
      listing.stated_size = {};
      return;
    }
    const PictureHeader header =
        read_header ? header_of(listing.file, read_header) : PictureHeader{};
    sizes[i] = header.size;
    if (header.size.empty()) return;
    fits[i] = fit_boxes(listing, header);
    if (fits[i] == Fit::kImpossible) return;
    mark_bad_boxes(listing, [&](const Annotation& box) {
      const Rect at = box.in_pixels(header.size);
      if (!intersect(at, {0, 0, header.size.width, header.size.height}).empty())
        return std::string();
      return fmt::format("at {} {} {} {} lies wholly outside {}, which is {}", at.x, at.y, at.width,
                         at.height, listing.file.string(), to_text(header.size));
    });
  });
  std::map<Fit, std::vector<std::string>> names;
  for (std::size_t i = 0; i < listings.size(); ++i) {
    Listing& listing = listings[i];
    if (fits[i] == Fit::kAsStated || listing.unfinished) continue;
    listing.unfinished = fits[i] == Fit::kImpossible;
    if (listing.unfinished && !has_page) {
      set.problems.push_back(listing.origin + ": " +
                             size_mismatch(listing.file, sizes[i], listing.stated_size));
    } else {
      names[fits[i]].push_back(listing.file.string());
    }
  }
  for (const auto& [fit, files] : names) {
    set.notes.push_back(fmt::format(
        fmt::runtime(fit == Fit::kTurned
                         ? "Turning the boxes of {}, labelled without the EXIF turn: {}"
                     : fit == Fit::kScaled
                         ? "Scaling the boxes of {}, labelled at another size: {}"
                         : "Labelled in another shape, and so to be labelled again: {}: {}"),
        counted(files.size(), "picture"), some_of(files)));
  }
}

void remove_bad_boxes(std::vector<Listing>& listings, SceneSet& set) {
  constexpr std::size_t kAlwaysFew = 3;
  constexpr std::size_t kGoodForEachBad = 4;
  std::size_t good = 0;
  std::vector<std::string> faults;
  std::set<std::string> boxed;
  for (const Listing& listing : listings) {
    if (!listing.boxes.empty()) boxed.insert(listing.key);
  }
  std::size_t left_out = 0;
  for (Listing& listing : listings) {
    good += listing.boxes.size();
    if (listing.bad_boxes.empty()) continue;
    for (const BadBox& box : listing.bad_boxes) faults.push_back(box.fault);
    // It would pass for background, though someone saw an object there.
    if (boxed.contains(listing.key) &&
        std::ranges::none_of(listing.bad_boxes, &BadBox::hides_object))
      continue;
    listing.unfinished = true;
    ++left_out;
  }
  if (faults.empty()) return;
  const bool few = faults.size() <= std::max(std::min(good, kAlwaysFew), good / kGoodForEachBad);
  std::vector<std::string>& list = few ? set.passed_over : set.problems;
  list.insert(list.end(), faults.begin(), faults.end());
  if (few) {
    set.notes.push_back(
        fmt::format("Passing over {}{}:\n  {}", counted(faults.size(), "bad box", "bad boxes"),
                    left_out == 0 ? "" : ", and leaving out " + counted(left_out, "picture"),
                    some_of(faults, "\n  ")));
  }
}

void note_lone_classes(SceneSet& set) {
  constexpr std::size_t kMany = 5;
  std::map<std::string, std::vector<const Scene*>> scenes;
  std::size_t most = 0;
  for (const Scene& scene : set.scenes) {
    for (const Annotation& box : scene.annotations) {
      if (box.ignored) continue;
      scenes[box.name].push_back(&scene);
      most = std::max(most, scenes[box.name].size());
    }
  }
  std::vector<std::string> lone;
  for (const auto& [name, holders] : scenes) {
    if (holders.size() == 1)
      lone.push_back(fmt::format("{} in {}", excerpt(name), holders.front()->origin));
  }
  if (lone.empty() || most < kMany) return;
  set.notes.push_back("A class with a single box may be a slip: " + some_of(lone, "; "));
}

void require_likely_crops(const std::vector<Scene>& pictures, const std::filesystem::path& source,
                          const HeaderReader& read_header) {
  constexpr std::size_t kSampled = 50;
  constexpr std::size_t kLeastToTell = 3;
  constexpr std::int64_t kLargeArea = 400 * 250;    // Small for a photograph, and huge for a crop.
  constexpr std::int64_t kCameraArea = 1280 * 720;  // Nobody crops at this size.
  constexpr double kMixedShapes = 1.2;
  std::vector<Size> sizes;
  for (std::size_t i = 0; read_header && i < pictures.size(); i += pictures.size() / kSampled + 1) {
    const Size size = header_of(pictures[i].file, read_header).size;
    if (!size.empty()) sizes.push_back(size);
  }
  if (sizes.size() < kLeastToTell) return;
  const auto aspect = [](Size size) { return static_cast<double>(size.width) / size.height; };
  std::sort(sizes.begin(), sizes.end(), [&](Size a, Size b) { return aspect(a) < aspect(b); });
  const std::size_t odd = sizes.size() / 10;
  const bool mixed = aspect(sizes[sizes.size() - 1 - odd]) > kMixedShapes * aspect(sizes[odd]);
  std::sort(sizes.begin(), sizes.end(), [](Size a, Size b) { return a.area() < b.area(); });
  const Size median = sizes[sizes.size() / 2];
  if (median.area() < (mixed ? kLargeArea : kCameraArea)) return;
  fail(
      "{}: has no labels, and its pictures look like whole scenes, not crops: they are about {}{}. "
      "Name their label file or label them; if each is one object from edge to edge, give "
      "`crops=always`",
      source.string(), to_text(median), mixed ? ", in mixed shapes" : "");
}

}  // namespace haarvest
