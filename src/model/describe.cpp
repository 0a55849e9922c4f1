#include "model/describe.h"

#include <algorithm>
#include <numeric>

#include "base/errors.h"
#include "model/provenance.h"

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

std::string why_unfinished(const Cascade& model) {
  if (note_of(model->provenance, kStoppedNote) != kUnfinished) return {};
  std::vector<int> missing(class_count(*model));
  std::iota(missing.begin(), missing.end(), 0);
  std::vector<int> rough;
  for (const Branch& branch : model.branches()) {
    for (const int index : branch.classes) {
      std::erase(missing, index);
      if (branch.refiners.empty()) rough.push_back(index);
    }
  }
  std::string text = "the model is unfinished, because its training was interrupted";
  if (!missing.empty()) text += ". It cannot find " + name_of(missing, model->classes);
  if (!rough.empty()) text += ". It finds " + name_of(rough, model->classes) + " only roughly";
  const DeepChannels* deep = deep_channels_of(model);
  if (note_of(model->provenance, kDeepNote) == "true" && (deep == nullptr || !deep->refiner))
    text += ". It has not learnt from its deep channels yet";
  return text + ". To finish it, train again with `resume=true`";
}

void require_finished(const Cascade& model) {
  if (const std::string why = why_unfinished(model); !why.empty()) throw Error(why);
}

ModelSummary summary_of(const Cascade& model) {
  if (model.integral() != nullptr) return summary_of(*model.integral());
  if (pyramid_of(model) != nullptr) {
    return {{{"Features", "tuned deep channels, on a pyramid of the picture"},
             {"Gray pictures", "are taken"},
             {"Sizes", fmt::format("from {} pixels", deep::kPyramidLeastSize)}}};
  }
  ModelSummary summary{
      {{"Features",
        model->uses_colour ? "colour and gradient channels" : "gray and gradient channels"},
       {"Gray pictures", model->needs_colour ? "are refused: it needs colour" : "are taken"},
       {"Weak classifiers", counted(model.weak_count(), "oblivious tree")}},
      "It learnt these sizes, each the root of a box's area in pixels, with so many trees:\n"
      "least size  greatest size  cells  proposer  refiners  classes\n"};
  if (const DeepChannels* deep = deep_channels_of(model)) {
    if (deep->proposer) {
      summary.lines.emplace_back(
          "Deep proposer",
          fmt::format("on the picture at about {0}x{0} pixels", deep->proposer->picture_size));
    }
    if (deep->refiner) {
      summary.lines.emplace_back("Deep refiner",
                                 fmt::format("on {0} of {1}x{1} pixels",
                                             counted(deep->refiner->orientations.size(), "cut"),
                                             2 * deep->refiner->cut_cells));
    }
  }
  if (model->picture_size > 0)
    summary.lines.emplace_back("Training pictures",
                               fmt::format("from about {0}x{0} pixels", model->picture_size));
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
  if (pyramid_of(model) != nullptr) fail("the model is a network, and has no features to draw");
  const Size cells = model.branches().front().channel_cascade().window();
  return {2 * cells.width, 2 * cells.height};
}

std::vector<FeatureShelf> feature_drawing(const Cascade& model, int per_row) {
  constexpr int kRows = 3;
  if (model.integral() != nullptr) return draw_stages(*model.integral(), per_row);
  std::vector<FeatureShelf> shelves;
  const Size window = drawing_window(model);
  for (const Branch& branch : model.branches()) {
    const int trees = branch.channel_cascade().sequence.size();
    const int count = std::min(trees, kRows * per_row);
    shelves.push_back(
        {fmt::format("{}: the first {} of {}. White is brightness, blue and red are colour, green "
                     "is contrast and yellow is an edge",
                     name_of(branch.classes, model->classes), count, counted(trees, "tree")),
         draw_tests(branch.channel_cascade(), count, window)});
  }
  return shelves;
}

}  // namespace haarvest
