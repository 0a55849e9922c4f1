// Times stumps on a matrix in memory, for classifiers.py. It prints the seconds and the training
// error.
//
//   bench_fit FILE COLUMNS ROUNDS THREADS
//
// The file holds rows of floats, each followed by its label.

#include <cstdio>
#include <fstream>

#include "base/errors.h"
#include "base/stopwatch.h"
#include "haarvest/classifier.h"

int main(int argc, char** argv) try {
  using namespace haarvest;
  if (argc != 5) fail("usage: bench_fit FILE COLUMNS ROUNDS THREADS");
  const std::size_t columns = std::stoul(argv[2]);
  std::vector<int> labels(std::filesystem::file_size(argv[1]) / sizeof(float) / (columns + 1));
  std::vector<float> values(labels.size() * columns + 1);
  std::ifstream file(argv[1], std::ios::binary);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    file.read(reinterpret_cast<char*>(&values[row * columns]),
              static_cast<std::streamsize>((columns + 1) * sizeof(float)));
    labels[row] = static_cast<int>(values[(row + 1) * columns]);
  }
  values.pop_back();

  const Stopwatch watch;
  const FeatureMatrix features = FeatureMatrix::from_rows(values, columns);
  FixedSamples samples(features, labels);
  const FitResult result = fit(
      samples,
      {.learner = {Learner::kStump}, .rounds = std::stoi(argv[3]), .threads = std::stoi(argv[4])});
  fmt::print("{} {}\n", watch.seconds(), result.classifier->history.back().training);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
