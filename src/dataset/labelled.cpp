#include "haarvest/labelled.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors.h"
#include "base/files.h"
#include "base/name_key.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/text.h"
#include "classify/memory.h"
#include "dataset/cells.h"
#include "dataset/folders.h"
#include "dataset/labelled_readers.h"
#include "dataset/split_names.h"
#include "image/resize.h"
#include "image/warp.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

Size fitting_size(Size typical) {
  constexpr double kLongestSide = 32;
  const double scale = std::min(kLongestSide / std::max(typical.width, typical.height), 1.0);
  const auto side = [&](int length) {
    return std::max(static_cast<int>(std::lround(length * scale)), 4);
  };
  return {side(typical.width), side(typical.height)};
}

InputSchema image_schema(const LabelledRequest& request, Size typical) {
  if (request.model != nullptr) return request.model->schema;
  const LabelledOptions& options = request.options;
  const Size size = options.image_size.empty() ? fitting_size(typical) : options.image_size;
  require_range("the images' longer side", std::max(size.width, size.height), 3, kMaxTrainingSide);
  return {.kind = InputSchema::Kind::kImages,
          .image_size = size,
          .image_features = options.image_features,
          .haar = options.haar};
}

GrayImage jittered(const GrayImage& image, Random random) {
  const Size size = image.size();
  const double scale = random.ratio(1.06);
  const double angle = random.within(radians(8));
  const double shift_x = random.within(0.04 * size.width);
  const double shift_y = random.within(0.04 * size.height);
  const Homography change = Homography::scale(scale, scale)
                                .then(Homography::turn(angle))
                                .then(Homography::shift(shift_x, shift_y));
  return warp(image, about_middles(change, size, size), size);
}

void take_features(std::vector<GrayImage> images, const LabelledOptions& options,
                   LabelledData& data) {
  // Enough to help a small set, within about 200 MB of integral images.
  constexpr std::int64_t kMostPixels = 40'000'000;
  constexpr std::int64_t kMostSamples = 40'000;
  const std::size_t count = images.size();
  const double affordable =
      bytes_for_samples(options.memory_megabytes) / bytes_per_image(data.schema);
  const auto most =
      static_cast<double>(std::min(kMostSamples, kMostPixels / data.schema.image_size.area()));
  const auto room = static_cast<std::int64_t>(std::min(most, affordable)) / std::ssize(images);
  const bool on_demand = data.schema.image_features != ImageFeatures::kGabor;
  require_range("the count of jittered copies", options.jitter, -1, 100);
  const std::size_t copies = options.jitter >= 0 ? options.jitter
                             : on_demand         ? std::clamp<std::int64_t>(room - 1, 0, 8)
                                                 : 0;
  require_memory(options.memory_megabytes, count * (1 + copies), data.schema);
  if (copies > 0 && !data.labels.empty()) {
    data.originals = count;
    images.resize(count * (1 + copies));
    parallel_for(count * copies, [&](std::size_t i) {
      images[count + i] = jittered(images[i % count], Random(1).fork(i));
    });
    for (std::size_t i = 0; i < count * copies; ++i) data.labels.push_back(int{data.labels[i]});
  }
  data.features = image_features(images, data.schema.image_features, data.schema.haar);
}

fs::path idx_labels_for(const fs::path& images, const LabelledOptions& options) {
  if (!options.idx_labels.empty()) return options.idx_labels;
  std::string name = images.filename().string();
  for (const auto& [from, to] : {std::pair{"images", "labels"}, std::pair{"idx3", "idx1"}}) {
    const std::size_t at = name.rfind(from);
    if (at != std::string::npos) name.replace(at, std::string_view(from).size(), to);
  }
  fs::path labels = images.parent_path() / name;
  if (labels == images || !fs::exists(labels))
    fail("has no labels file beside it; name one with `idx_labels`");
  return labels;
}

LabelledData read_idx(const std::string& bytes, const fs::path& file,
                      const LabelledRequest& request) {
  std::vector<GrayImage> images = parse_idx_images(bytes);
  LabelledData data{.schema = image_schema(request, images.front().size())};
  if (request.with_labels) {
    const fs::path labels_file = idx_labels_for(file, request.options);
    const std::string content = read_file(labels_file);
    std::vector<std::string> names;
    for (const int label :
         located(labels_file.string(), [&] { return parse_idx_labels(content); })) {
      names.push_back(std::to_string(label));
    }
    if (names.size() != images.size()) {
      fail("has {} images, but {} has {} labels", images.size(), labels_file.string(),
           names.size());
    }
    number_labels(
        {names.begin(), names.end()}, request,
        [](std::size_t i, const std::string& problem) { fail("image {}: {}", i + 1, problem); },
        data);
  }
  for (GrayImage& image : images) image = resize_smooth(image, data.schema.image_size);
  take_features(std::move(images), request.options, data);
  return data;
}

/// The median of a few readable pictures.
Size typical_size(const std::vector<fs::path>& files, const PictureReader& read) {
  std::vector<Size> sizes;
  for (std::size_t i = 0; i < files.size(); i += files.size() / 15 + 1) {
    sizes.push_back(Scene{.file = files[i]}.load(read)->size());
  }
  std::sort(sizes.begin(), sizes.end(), [](Size a, Size b) {
    return std::int64_t{a.width} * b.height < std::int64_t{b.width} * a.height;
  });
  return sizes[sizes.size() / 2];
}

/// Or a model would learn to tell training pictures from test pictures.
void require_classes_not_splits(const fs::path& folder) {
  Folders folders;
  const std::vector<std::string>& names = folders.subfolder_names(folder);
  if (names.size() < 2 || !std::all_of(names.begin(), names.end(), is_plain_split_name)) return;
  fail("{}: its folders are splits, not classes; name one of {}", folder.string(), some_of(names));
}

LabelledData read_pictures(const fs::path& source, const LabelledRequest& request,
                           const PictureReader& read) {
  const std::vector<fs::path> files =
      fs::is_directory(source) ? pictures_in(source) : std::vector{source};
  if (files.empty()) fail("{}: holds no pictures", source.string());
  if (request.with_labels) require_classes_not_splits(source);
  LabelledData data{.schema = image_schema(
                        request, request.model != nullptr ? Size{} : typical_size(files, read))};
  std::vector<GrayImage> images(files.size());
  std::vector<std::string> problems(files.size());
  parallel_for(files.size(), [&](std::size_t i) {
    try {
      images[i] = resize_smooth(*Scene{.file = files[i]}.load(read), data.schema.image_size);
    } catch (const Error& error) {
      problems[i] = error.what();
    }
  });
  std::vector<std::string> classes;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (images[i].empty()) {
      data.problems.push_back(problems[i]);
      continue;
    }
    data.names.push_back(files[i].string());
    const fs::path below = files[i].lexically_relative(source);
    if (request.with_labels && !below.has_parent_path()) {
      fail("{}: is in no class's folder; put each class's pictures in a subfolder of its name",
           files[i].string());
    }
    classes.push_back(below.begin()->string());
  }
  std::erase_if(images, [](const GrayImage& image) { return image.empty(); });
  if (images.empty()) fail_if_any(data.problems);
  if (request.with_labels) {
    number_labels(
        {classes.begin(), classes.end()}, request,
        [&](std::size_t i, const std::string& problem) { fail("{}: {}", data.names[i], problem); },
        data);
  }
  take_features(std::move(images), request.options, data);
  return data;
}

LabelledData read_any(const fs::path& source, const LabelledRequest& request,
                      const PictureReader& read) {
  const auto require_kind = [&](InputSchema::Kind kind) {
    if (request.model == nullptr || request.model->schema.kind == kind) return;
    fail("{}: holds {}, which is not what the model was fitted on", source.string(),
         kind == InputSchema::Kind::kTable ? "a table" : "images");
  };
  if (fs::is_directory(source) || is_picture_name(source)) {
    require_kind(InputSchema::Kind::kImages);
    return read_pictures(source, request, read);
  }
  const std::string content = read_file(source);
  require_kind(is_idx(content) ? InputSchema::Kind::kImages : InputSchema::Kind::kTable);
  return located(source.string(), [&] {
    return is_idx(content) ? read_idx(content, source, request)
                           : parse_labelled_table(content, request);
  });
}

std::string class_key(std::string_view name) { return caseless_name_key(category_key(name)); }

/// Each class once, in order, spelt as it first appears.
std::vector<std::string> classes_among(const std::vector<std::string_view>& names) {
  std::map<std::string, std::string> spellings;
  for (const std::string_view name : names) spellings.try_emplace(class_key(name), name);
  std::vector<std::string> classes;
  classes.reserve(spellings.size());
  for (const auto& entry : spellings) classes.push_back(entry.second);
  std::stable_sort(classes.begin(), classes.end(), comes_before);
  return classes;
}

}  // namespace

void number_labels(const std::vector<std::string_view>& names, const LabelledRequest& request,
                   const std::function<void(std::size_t, const std::string&)>& reject,
                   LabelledData& data) {
  data.classes = request.model != nullptr ? request.model->classes : classes_among(names);
  const std::size_t count = data.classes.size();
  if (count == 1) {
    reject(0, fmt::format("every label is {}, but at least two classes are needed",
                          excerpt(names[0])));
  }
  if (request.model == nullptr &&
      (count > kMaxClasses || (count > 20 && 2 * count > names.size()))) {
    reject(0, fmt::format("{} have {} different labels, too many to be classes; name the label "
                          "column with `label`",
                          counted(names.size(), "sample"), count));
  }
  std::map<std::string, int> numbers;
  for (std::size_t i = 0; i < count; ++i) numbers.emplace(class_key(data.classes[i]), i);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto number = numbers.find(class_key(names[i]));
    if (number == numbers.end()) {
      reject(i, fmt::format("the model has no class {}", excerpt(names[i])));
    } else {
      data.labels.push_back(number->second);
    }
  }
}

LabelledData read_labelled(const fs::path& source, const LabelledOptions& options,
                           const PictureReader& read) {
  return read_any(source, {options}, read);
}

LabelledData read_labelled_for(const Classifier& model, const fs::path& source, bool with_labels,
                               const LabelledOptions& options, const PictureReader& read) {
  return read_any(source, {options, &*model, with_labels}, read);
}

}  // namespace haarvest
