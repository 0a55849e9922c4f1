#include "dataset/split_names.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "dataset/folders.h"

namespace haarvest {
namespace {

namespace fs = std::filesystem;

SplitRole role_of_word(std::string_view word) {
  if (is_among(word, {"train", "training", "trainset"})) return SplitRole::kTraining;
  if (word == "trainval") return SplitRole::kTrainVal;
  if (is_among(word, {"val", "valid", "validate", "validation", "valset", "minival", "eval"})) {
    return SplitRole::kValidation;
  }
  return is_among(word, {"test", "testing", "testset"}) ? SplitRole::kTest : SplitRole::kNone;
}

/// The outermost plain name, or else the innermost that has a split's word in it.
std::string split_among(const std::vector<std::string>& names) {
  const auto plain = std::find_if(names.begin(), names.end(), is_plain_split_name);
  if (plain != names.end()) return *plain;
  const auto worded = std::find_if(names.rbegin(), names.rend(), [](const std::string& name) {
    return role_in(name) != SplitRole::kNone;
  });
  return worded == names.rend() ? "" : *worded;
}

std::size_t count_roles(const std::vector<std::string>& names) {
  std::set<SplitRole> roles;
  for (const std::string& name : std::set(names.begin(), names.end())) roles.insert(role_in(name));
  roles.erase(SplitRole::kNone);
  return roles.size();
}

bool all_are_named(const std::vector<std::string>& names) {
  return std::find(names.begin(), names.end(), "") == names.end();
}

/// For train_001.jpg beside test_001.jpg. One kind alone may be pictures of trains.
std::vector<std::string> by_first_words(std::span<const SplitMember> members) {
  std::vector<std::string> names;
  for (const SplitMember& member : members) {
    const std::vector<std::string> words = words_in(member.path.stem().string());
    if (words.empty() || role_of_word(words.front()) == SplitRole::kNone) return {};
    names.push_back(words.front());
  }
  return count_roles(names) >= 2 ? names : std::vector<std::string>{};
}

}  // namespace

SplitRole role_in(std::string_view name) {
  // The last word decides, as in training_data_test.
  SplitRole role = SplitRole::kNone;
  for (const std::string& word : words_in(name)) {
    const SplitRole next = role_of_word(word);
    if (next != SplitRole::kNone) role = next;
  }
  return role;
}

bool is_plain_split_name(std::string_view name) {
  const std::vector<std::string> words = words_in(name);
  return words.size() == 1 && role_of_word(words.front()) != SplitRole::kNone;
}

SplitRole role_in_path(const fs::path& path) {
  SplitRole role = SplitRole::kNone;
  for (const fs::path& part : path) {
    if (const SplitRole next = role_in(part.string()); next != SplitRole::kNone) role = next;
  }
  return role;
}

std::vector<std::string> split_names_of(std::span<const SplitMember> members) {
  if (members.empty()) return {};
  fs::path root = members.front().path.parent_path();
  for (const SplitMember& member : members) root = common_folder(root, member.path);
  const std::ptrdiff_t common = std::distance(root.begin(), root.end());
  std::vector<std::string> names;
  for (const SplitMember& member : members) {
    std::vector<std::string> parts;
    std::transform(std::next(member.path.begin(), common), std::prev(member.path.end()),
                   std::back_inserter(parts), [](const auto& folder) { return folder.string(); });
    if (member.has_many_pictures) parts.push_back(member.path.stem().string());
    names.push_back(split_among(parts));
  }
  const std::size_t roles = count_roles(names);
  if (roles == 0) {
    const std::vector<std::string> by_words = by_first_words(members);
    return by_words.empty() ? names : by_words;
  }
  if (roles >= 2 || all_are_named(names)) return names;
  // Folders of cars, buses and trains, or of beakers and test tubes, are no splits.
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool may_be_a_class =
        !is_plain_split_name(names[i]) || role_in(names[i]) == SplitRole::kTraining;
    if (may_be_a_class && !members[i].has_many_pictures) names[i].clear();
  }
  return names;
}

}  // namespace haarvest
