#include "model/describe.h"

#include <algorithm>

#include "base/errors.h"

namespace haarvest {

std::string name_of(const std::vector<int>& chosen, const std::vector<std::string>& classes) {
  constexpr std::size_t kMostNamed = 8;
  if (classes.empty()) return "the object";
  std::string text = classes[chosen.front()];
  if (chosen.size() > kMostNamed) return fmt::format("{} and {} more", text, chosen.size() - 1);
  for (std::size_t i = 1; i < chosen.size(); ++i)
    text += (i + 1 < chosen.size() ? ", " : " and ") + classes[chosen[i]];
  return text;
}

ModelSummary summary_of(const Cascade& model) {
  if (model.integral() != nullptr) return summary_of(*model.integral());
  ModelSummary summary{
      {{"Features",
        model->uses_colour ? "colour and gradient channels" : "gray and gradient channels"},
       {"Gray pictures", model->needs_colour ? "are refused: it needs colour" : "are taken"},
       {"Weak classifiers", counted(model.weak_count(), "oblivious tree")}},
      "It learnt these sizes, each the root of a box's area in pixels, with so many trees:\n"
      "least size  greatest size  cells  proposer  refiners  classes\n"};
  for (const Branch& branch : model.branches()) {
    const SizeRange sizes = branch.sizes.value();
    int refining = 0;
    for (const channels::TreeHeads& refiner : branch.refiners) refining += refiner.weak_count();
    summary.table +=
        fmt::format("{:10}  {:13}  {:>5}  {:8}  {:8}  {}\n", sizes.least, sizes.greatest,
                    to_text(branch.channel_cascade().object), branch.channel_cascade().weak_count(),
                    refining, name_of(branch.classes, model->classes));
  }
  return summary;
}

Size drawing_window(const Cascade& model) {
  if (model.integral() != nullptr) return model.integral()->window;
  const Size cells = model.branches().front().channel_cascade().window();
  return {2 * cells.width, 2 * cells.height};
}

std::vector<FeatureShelf> feature_drawing(const Cascade& model, int per_row) {
  constexpr int kRows = 3;
  if (model.integral() != nullptr) return draw_stages(*model.integral(), per_row);
  std::vector<FeatureShelf> shelves;
  for (const Branch& branch : model.branches()) {
    const int trees = branch.channel_cascade().sequence.size();
    const int count = std::min(trees, kRows * per_row);
    shelves.push_back(
        {fmt::format("{}: the first {} of {}. White is brightness, blue and red are colour, green "
                     "is contrast and yellow is an edge",
                     name_of(branch.classes, model->classes), count, counted(trees, "tree")),
         draw_tests(branch.channel_cascade(), count, drawing_window(model))});
  }
  return shelves;
}

}  // namespace haarvest
