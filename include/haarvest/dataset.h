#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "haarvest/error.h"
#include "haarvest/image.h"

namespace haarvest {

/// Decodes a picture file, or throws Error. Called from several threads at once.
/// haarvest/media.h has one.
using PictureReader = std::function<GrayImage(const std::filesystem::path&)>;

/// A labelled box. It may overhang the picture.
struct Annotation {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  bool relative = false;  ///< The numbers are shares of the picture's size, not pixels.
  bool ignored = false;   ///< Difficult, crowd or ignore: neither an object nor background.
  std::string name;       ///< Its class, where the format has classes.

  Rect in_pixels(Size picture) const;
  bool operator==(const Annotation&) const = default;
};

/// A picture and what is in it.
struct Scene {
  std::filesystem::path file;
  std::shared_ptr<const GrayImage> pixels;  ///< If set, `file` is only a name.
  std::vector<Annotation> annotations;
  std::string origin;  ///< Where it was listed, for messages: "info.txt: line 12".

  static Scene of(GrayImage picture, const std::vector<Rect>& objects = {});
  /// A picture that is one object from edge to edge.
  static Scene of_crop(GrayImage picture);

  std::vector<Rect> objects(Size picture) const;
  std::vector<Rect> ignored(Size picture) const;
  /// The picture. An Error names the place where it was listed.
  std::shared_ptr<const GrayImage> load(const PictureReader& read) const;
};

struct AnnotationOptions {
  std::vector<std::string> classes;  ///< The classes that count as the object. Empty: all.
  Size vec_size;                     ///< Of a .vec file's samples. Empty: they are square.
};

struct SceneSet {
  std::vector<Scene> scenes;
  /// Faults, each with its file and line. What they concern is not among the scenes.
  std::vector<std::string> problems;
  std::vector<std::string> notes;  ///< What is worth telling, but no fault.

  void append(SceneSet other);
  /// The scenes; or an Error that lists the problems, if there are any.
  std::vector<Scene> checked() &&;
};

/// Reads an OpenCV info or .vec file, Pascal VOC, YOLO, COCO or imglab annotations, or crops: a
/// folder of them, a list of them, or one. docs/data.md says how each is recognised.
SceneSet read_annotations(const std::filesystem::path& source,
                          const AnnotationOptions& options = {});

/// Reads pictures without objects: a folder and its subfolders, a list, or one picture.
SceneSet read_backgrounds(const std::filesystem::path& source);

/// The pictures in a folder and its subfolders, in name order. Other files are passed over.
std::vector<std::filesystem::path> pictures_in(const std::filesystem::path& folder);

/// Reads an OpenCV .vec file, whatever its name. An empty `size` takes its samples to be square.
SceneSet read_vec(const std::filesystem::path& file, Size size = {});

/// Writes an OpenCV .vec file of samples that all have one size.
void write_vec(const std::vector<GrayImage>& samples, const std::filesystem::path& file);

/// Writes an OpenCV info file, with paths relative to it. The boxes must be in pixels.
void write_info(const std::vector<Scene>& scenes, const std::filesystem::path& file);

}  // namespace haarvest
