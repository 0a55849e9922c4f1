// Features of one's own, computed on demand: how often each pair of letters occurs in a word.

#include <iostream>
#include <string>

#include "haarvest/classifier.h"

namespace {

using namespace haarvest;

class LetterPairs final : public FeatureSource {
 public:
  explicit LetterPairs(std::vector<std::string> words) : words_(std::move(words)) {}

  std::size_t sample_count() const override { return words_.size(); }
  std::size_t feature_count() const override { return kLetters * kLetters; }
  float value(FeatureId feature, std::size_t sample) const override {
    const std::string pair = name_of(feature);
    float count = 0;
    for (std::size_t at = 0; (at = words_[sample].find(pair, at)) != std::string::npos; ++at)
      ++count;
    return count;
  }
  std::string name_of(FeatureId feature) const override {
    return {static_cast<char>('a' + feature / kLetters),
            static_cast<char>('a' + feature % kLetters)};
  }

 private:
  static constexpr std::size_t kLetters = 26;
  std::vector<std::string> words_;
};

}  // namespace

int main() try {
  const LetterPairs known(
      {"quickly", "softly", "badly", "boldly", "nation", "motion", "station", "fiction"});
  FixedSamples samples(known, {0, 0, 0, 0, 1, 1, 1, 1});
  const Classifier model = fit(samples, {.rounds = 5}, {.classes = {"adverb", "noun"}}).classifier;

  const std::vector<int> labels = predict(model, LetterPairs({"gladly", "portion"})).labels;
  std::cout << "gladly: " << model->classes[labels[0]] << ", portion: " << model->classes[labels[1]]
            << ", told by: " << known.name_of(feature_importance(model).front().feature) << '\n';
  return labels == std::vector{0, 1} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
