#include <haarvest/train.h>

#include <iostream>

#include "disc.h"

int main(int argc, char** argv) try {
  if (argc != 2) throw haarvest::Error("usage: train_disc MODEL");
  haarvest::TrainingData data;
  for (int i = 0; i < 40; ++i) {
    const haarvest::Rect box{10 + 2 * i, 50 - i, 24 + i, 24 + i};
    data.positives.push_back(haarvest::Scene::of(scene(100 * i, box), {box}));
    data.negatives.push_back(haarvest::Scene::of(scene(100 * i + 50, {})));
  }
  haarvest::save_cascade(*haarvest::train(data).cascade, argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
