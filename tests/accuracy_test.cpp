// Floors for default models of real sets. Each lies about one and a half points under the worst of
// three seeds, so a change of luck passes and a loss of five points does not.

#include "base/errors.h"
#include "base/json.h"
#include "support/program.h"

namespace haarvest {
namespace {

class Accuracy : public WithProgram {
 protected:
  struct Floors {
    double map50 = 0;
    double map50_95 = 0;
  };

  void expect_at_least(const std::string& name, const std::string& options, Floors floors) const {
    const fs::path set = data_folder() / "objects" / name;
    SKIP_WITHOUT(set);
    ok(fmt::format("train '{}/train.json' {} -o model.json", set.string(), options));
    const JsonValue figures = JsonValue::parse(
        ok(fmt::format("eval model.json '{}/test.json' --format json", set.string())).out);
    EXPECT_GE(figures["map50"].number(), floors.map50);
    EXPECT_GE(figures["map50_95"].number(), floors.map50_95);
  }
};

TEST_F(Accuracy, BloodCellsKeepTheirMap) {
  expect_at_least("blood-cells", "--mirror", {.map50 = 0.89, .map50_95 = 0.55});
}

TEST_F(Accuracy, PlayingCardsKeepTheirMap) {
  expect_at_least("playing-cards", "--rotation 180", {.map50 = 0.90, .map50_95 = 0.71});
}

}  // namespace
}  // namespace haarvest
