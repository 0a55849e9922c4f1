#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "haarvest/dataset.h"

namespace haarvest {

/// By its extension, in any letter case.
bool is_picture_name(const std::filesystem::path& name);

/// The files in a folder and its subfolders, in name order, without hidden ones.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);

/// A note that counts those of a folder's files that may show something but are not read as
/// pictures, such as videos. Empty if there are none.
std::string note_on_unread(const std::filesystem::path& folder,
                           std::span<const std::filesystem::path> files);

/// A note that names the pictures with more pages or frames than the first. Empty if none has.
std::string note_on_pages(std::span<const std::filesystem::path> pictures,
                          const HeaderReader& read_header);

/// The deepest folder that is or holds both. They are absolute and normal.
std::filesystem::path common_folder(const std::filesystem::path& a, const std::filesystem::path& b);

/// The runs of letters in a name, in lower case: "WIDER_train2017" has "wider" and "train".
std::vector<std::string> words_in(std::string_view name);

/// Such as images, JPEGImages or image_2.
bool is_picture_folder_name(std::string_view name);
/// Such as labels, Annotations or label_2.
bool is_label_folder_name(std::string_view name);

/// Looks names up in any letter case. Each folder is listed once, however often it is asked about.
class Folders {
 public:
  /// Absolute and normal, with no slash at the end: the same for each spelling of a path.
  std::filesystem::path absolute(const std::filesystem::path& path) const;
  /// An absolute path, relative again if `like` is.
  std::filesystem::path spelt_like(const std::filesystem::path& path,
                                   const std::filesystem::path& like) const;

  /// Follows `parts` from `folder`, taking a name in another case where it is the only such one.
  std::optional<std::filesystem::path> file(const std::filesystem::path& folder,
                                            std::span<const std::string_view> parts);
  std::optional<std::filesystem::path> subfolder(const std::filesystem::path& folder,
                                                 std::span<const std::string_view> parts);

  /// Those in the same letter case come first. A folder that is not there is empty.
  std::vector<std::filesystem::path> files_with_stem(const std::filesystem::path& folder,
                                                     std::string_view stem);
  const std::vector<std::string>& file_names(const std::filesystem::path& folder);
  const std::vector<std::string>& subfolder_names(const std::filesystem::path& folder);

 private:
  using ByLowerCase = std::unordered_map<std::string, std::vector<std::string>>;
  struct Listing {
    std::vector<std::string> files;
    std::vector<std::string> subfolders;
    ByLowerCase files_by_name;
    ByLowerCase files_by_stem;
    ByLowerCase subfolders_by_name;
  };

  const Listing& list(const std::filesystem::path& folder);

  std::filesystem::path working_folder_ = std::filesystem::current_path();
  std::unordered_map<std::string, Listing> listings_;
};

}  // namespace haarvest
