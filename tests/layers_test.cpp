#include <algorithm>
#include <map>
#include <regex>

#include "base/files.h"
#include "support/support.h"

namespace haarvest {
namespace {

const fs::path kRoot = HAARVEST_SOURCE_DIR;

std::vector<std::string> matches_in(const std::string& text, const std::regex& pattern) {
  std::vector<std::string> found;
  for (auto match = std::sregex_iterator(text.begin(), text.end(), pattern);
       match != std::sregex_iterator(); ++match)
    found.push_back((*match)[1]);
  return found;
}

/// Calls `visit` with the path, from `folder`, and the text of each C++ file under it.
void for_each_source(const fs::path& folder,
                     const std::function<void(const fs::path&, const std::string&)>& visit) {
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".cpp" || file.extension() == ".h")
      visit(file.lexically_relative(folder), read_file(file));
  }
}

TEST(Layers, EachFolderUsesOnlyThoseAboveItInTheManual) {
  const std::string page = read_file(kRoot / "docs/development.md");
  const std::size_t table = page.find("| Folder | Job |");
  const std::vector<std::string> order = matches_in(
      page.substr(table, page.find("\n\n", table) - table), std::regex(R"(\n\| `(\w+)` \|)"));
  const auto rank_of = [&](const std::string& folder) {
    return std::find(order.begin(), order.end(), folder) - order.begin();
  };
  const std::regex include(R"(#include "(\w+)/)");
  int includes = 0;
  for_each_source(kRoot / "src", [&](const fs::path& file, const std::string& text) {
    const auto rank = rank_of(file.begin()->string());
    EXPECT_LT(rank, std::ssize(order)) << file << " is in no folder that docs/development.md lists";
    for (const std::string& used : matches_in(text, include)) {
      if (used != "haarvest") {
        EXPECT_LE(rank_of(used), rank) << file << " uses " << used;
      }
      ++includes;
    }
  });
  EXPECT_GT(includes, 500);
}

// Two types of one name would share their inline functions, and the linker would not say so.
TEST(Layers, NoTwoHeadersDefineTheSameType) {
  const std::regex space(R"(\nnamespace ([\w:]+) \{)");
  const std::regex type(R"(\n(?:struct|class|enum class|enum) (\w+)[^;\n]*\{)");
  std::map<std::string, fs::path> homes;
  for (const char* folder : {"include", "src", "cli"}) {
    for_each_source(kRoot / folder, [&](const fs::path& file, const std::string& text) {
      const std::vector<std::string> spaces = matches_in(text, space);
      if (file.extension() != ".h" || spaces.empty()) return;
      for (const std::string& name : matches_in(text, type))
        EXPECT_EQ(homes.try_emplace(spaces.front() + "::" + name, file).first->second, file)
            << name;
    });
  }
  EXPECT_GT(homes.size(), 200U);
}

TEST(Layers, NothingOutsideTheProposersAsksWhichFamilyItHas) {
  const std::regex question(R"(((==|!=|case) FeatureType::k\w+))");
  for (const char* folder : {"src", "cli", "python/binding"}) {
    for_each_source(kRoot / folder, [&](const fs::path& file, const std::string& text) {
      // Training chooses a family, and a model file names its own.
      if (*file.begin() == "propose" || *file.begin() == "train" ||
          file == "model_io/cascade_json.cpp" || text.find("FeatureType::") == std::string::npos)
        return;
      EXPECT_THAT(matches_in(text, question), testing::IsEmpty()) << file;
    });
  }
}

TEST(Layers, ThePathOfDetectionAsksForNoFamily) {
  int files = 0;
  for_each_source(kRoot / "src/detect", [&](const fs::path& file, const std::string& text) {
    EXPECT_THAT(text, testing::Not(HasSubstr("FeatureType"))) << file;
    ++files;
  });
  EXPECT_GT(files, 5);
}

}  // namespace

}  // namespace haarvest
