#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "haarvest/error.h"
#include "haarvest/image.h"

namespace haarvest {

/// Decodes a picture file, or throws Error. It may shrink the picture by a power of two, up to
/// `shrink`. Called from several threads at once. haarvest/media.h has one.
using PictureReader = std::function<Picture(const std::filesystem::path&, int shrink)>;

/// A shrink that leaves no pixels, so that only the picture's size need be read.
inline constexpr int kSizeOnly = 1 << 30;

/// What a picture file tells without being decoded.
struct PictureHeader {
  Size size;            ///< As a viewer shows it.
  int orientation = 1;  ///< EXIF's, from 1 to 8.
  int pages = 1;
};

/// Throws Error for an unreadable file. Called from several threads at once.
/// haarvest/media.h has one.
using HeaderReader = std::function<PictureHeader(const std::filesystem::path&)>;

/// A labelled box. It may overhang the picture.
struct Annotation {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  bool relative = false;  ///< The numbers are shares of the picture's size, not pixels.
  bool ignored = false;   ///< Difficult, crowd or ignore: neither an object nor background.
  std::string name;       ///< Its class, where the format has classes.
  /// Set for a model's box that nobody has reviewed: from 0 to 1, and 0 if it is not known.
  std::optional<double> confidence;

  Rect in_pixels(Size picture) const;
  bool operator==(const Annotation&) const = default;
};

/// A picture and what is in it.
struct Scene {
  std::filesystem::path file;
  std::shared_ptr<const Picture> pixels;  ///< If set, `file` is only a name.
  std::vector<Annotation> annotations;
  std::string origin;           ///< Where it was listed, for messages: "info.txt: line 12".
  Size stated_size;             ///< If set, `load` refuses a picture of another size.
  bool model_labelled = false;  ///< Nobody has reviewed its boxes.

  static Scene of(Picture picture, const std::vector<Rect>& objects = {});
  /// A picture that is one object from edge to edge.
  static Scene of_crop(Picture picture);

  std::vector<Rect> objects(Size picture) const;
  std::vector<Rect> ignored(Size picture) const;
  /// The picture. An Error names the place where it was listed.
  std::shared_ptr<const Picture> load(const PictureReader& read, int shrink = 1) const;
  Size size(const PictureReader& read) const { return load(read, kSizeOnly)->whole_size(); }
};

/// When pictures are taken as crops: each as one object from edge to edge.
enum class Crops : std::uint8_t {
  kIfLikely,      ///< If no label file lies near, and they do not look like whole scenes.
  kIfUnlabelled,  ///< If no label file lies near.
  kAlways,
};

/// What becomes of a labelled set's pictures that have no labels.
enum class Unlabelled : std::uint8_t {
  kByCount,  ///< Background in a YOLO set where at most one in five has none; otherwise left out.
  kBackground,
  kLeftOut,
};

struct AnnotationOptions {
  std::vector<std::string> classes;  ///< The classes to take. Empty: all.
  Size vec_size;                     ///< Of a .vec file's samples. Empty: they are square.
  std::string split;  ///< Its name, or "all". Empty: the one that suits the function called.
  std::filesystem::path pictures;  ///< A folder to search for pictures that are not found.
  Crops crops = Crops::kIfLikely;
  Unlabelled unlabelled = Unlabelled::kByCount;
  /// With it, boxes are fitted to pictures that were turned or resized since they were labelled.
  /// Without it, such a picture fails to load.
  HeaderReader read_header;
  /// Also take the pictures that wait in the labelling page, with the boxes that they have so far.
  bool takes_unfinished = false;
};

struct SceneSet {
  std::vector<Scene> scenes;
  /// Faults, each with its file and line. What they concern is not among the scenes.
  std::vector<std::string> problems;
  std::vector<std::string> notes;  ///< What was taken, and what else is worth telling.
  /// Each bad box and unlabelled picture that was left out. The notes sum them up.
  std::vector<std::string> passed_over;
  /// In the order that the set states, and otherwise by name. A stated class may have no boxes.
  std::vector<std::string> classes;
  std::string split;                         ///< The one that was read, if the set has splits.
  std::vector<std::string> splits;           ///< All that it has.
  std::vector<std::filesystem::path> files;  ///< Those that were read, apart from pictures.

  void append(SceneSet other);
  /// The scenes; or an Error that lists the problems, if there are any.
  std::vector<Scene> checked() &&;
};

/// Reads a set in any of the formats of docs/data.md: a label file, a data.yaml, a folder, a list
/// of pictures, or one crop. Of a set with splits it reads the training split.
SceneSet read_annotations(const std::filesystem::path& source,
                          const AnnotationOptions& options = {});

struct TrainingSet {
  SceneSet training;
  SceneSet validation;  ///< Empty if the set has no such split. It has no training picture.
};

/// The same, with the validation split.
TrainingSet read_training_set(const std::filesystem::path& source,
                              const AnnotationOptions& options = {});

/// The same for the test split, or else the validation split, or else what there is.
SceneSet read_test_set(const std::filesystem::path& source, const AnnotationOptions& options = {});

/// Reads pictures without objects: a folder and its subfolders, a list, or one picture.
SceneSet read_backgrounds(const std::filesystem::path& source);

/// The pictures in a folder and its subfolders, in name order. Other files are passed over, and a
/// line in `notes` counts those that may show something, such as videos.
std::vector<std::filesystem::path> pictures_in(const std::filesystem::path& folder,
                                               std::vector<std::string>* notes = nullptr);

enum class AnnotationFormat : std::uint8_t { kCoco, kYolo, kVoc };

/// Writes the splits of a set, and returns notes on what the format cannot hold. COCO goes to one
/// .json file or to a file for each split in a folder, and refers to the pictures where they are.
/// YOLO and Pascal VOC go to a folder, with copies of the pictures. The output appears whole or not
/// at all, and replaces only a .json file that was written so and has not changed.
/// `to_png` gives a picture as a PNG file, for formats that other tools do not read.
std::vector<std::string> write_annotations(
    std::span<const SceneSet> splits, AnnotationFormat format, const std::filesystem::path& output,
    const HeaderReader& read_header,
    const std::function<std::string(const std::filesystem::path&)>& to_png = {});

/// Reads an OpenCV .vec file, whatever its name. An empty `size` takes its samples to be square.
SceneSet read_vec(const std::filesystem::path& file, Size size = {});

/// Writes an OpenCV .vec file of samples that all have one size.
void write_vec(const std::vector<GrayImage>& samples, const std::filesystem::path& file);

/// Writes an OpenCV info file, with paths relative to it. The boxes must be in pixels.
void write_info(const std::vector<Scene>& scenes, const std::filesystem::path& file);

}  // namespace haarvest
