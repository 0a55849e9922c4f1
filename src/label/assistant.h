#pragma once

#include <condition_variable>
#include <map>
#include <set>
#include <thread>

#include "label/store.h"

namespace haarvest::label {

/// Trains on a thread of its own as pictures get done, proposes boxes, and chooses the next
/// picture. Any thread may call it. It borrows the store.
class Assistant {
 public:
  struct State {
    int models = 0;       ///< Counts those that it has trained to propose with.
    int learnt_from = 0;  ///< The pictures that the last of them had.
    bool busy = false;
    bool finishing = false;  ///< What it trains is the final model.
    double fraction = 0;
    std::string problem;
    int finals = 0;                   ///< Counts the final models.
    std::vector<std::string> ending;  ///< Of the last of them.
  };

  /// The final model gets the options as they are, and goes to `output` or a numbered name like it.
  Assistant(Store& store, TrainOptions options, std::filesystem::path output);
  Assistant(const Assistant&) = delete;
  Assistant& operator=(const Assistant&) = delete;
  ~Assistant();

  State state() const;
  /// Call it after each change. `thorough` is for one that outdates the model, such as a new name.
  void notice_change(bool thorough = false);
  void train_final_model();

  /// Unset while there is no model.
  std::optional<std::vector<Box>> propose(std::size_t index);
  /// What `propose` last gave for the picture.
  std::optional<std::vector<Box>> take_proposals(std::size_t index);
  /// A picture that is not done, other than those to pass over; unset if there is none. It is a
  /// begun one, or else the one of so many in a random order whose proposals are least sure.
  std::optional<std::size_t> next_picture(const std::vector<std::size_t>& passed_over,
                                          std::size_t choices);

 private:
  /// Of the pictures that are done, in all splits.
  struct Progress {
    int pictures = 0;
    int with_objects = 0;
    std::set<std::string> classes;
  };

  void work(const std::stop_token& stop);
  Progress progress() const;
  bool is_due(const Progress& now) const;
  TrainResult run(const TrainingData& data, const TrainOptions& options,
                  const std::stop_token& stop);
  void learn(const Progress& now, const std::stop_token& stop);
  void finish(const std::stop_token& stop);

  Store& store_;
  const TrainOptions options_;
  const std::filesystem::path output_;

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  State state_;
  bool changed_ = true;
  bool outdated_ = false;
  Progress learnt_;  ///< When it last learnt.
  std::optional<Detector> detector_;
  std::map<std::size_t, std::vector<Box>> proposals_;
  std::jthread thread_;  ///< Last, so that it stops first.
};

}  // namespace haarvest::label
