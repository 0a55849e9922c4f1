#pragma once

#include <filesystem>
#include <optional>

#include "jobs/observer.h"
#include "label/server.h"
#include "options/option.h"

namespace haarvest::label {

struct SessionOptions {
  std::filesystem::path source;  ///< A folder of pictures, a video, or a file of proposed labels.
  std::filesystem::path output;  ///< The final model. Empty: haarvest-model.json in the folder.
  std::optional<int> frames;     ///< The most to take from a video.
  int port = 0;
  TrainOptions training;
};

/// Those of the training options that a session takes.
OptionList describe(SessionOptions& options);

/// The labelling page on one source, served from its construction until `close`.
class Session {
 public:
  Session(SessionOptions options, Observer& observer);

  std::string address() const { return address_; }
  std::string invitation() const { return invitation_; }
  /// What was found, and then a line that says where changes are saved.
  std::vector<std::string> opening_notes() const;
  /// The closing lines of a final model that was trained since the last call, if one was.
  std::vector<std::string> take_news();
  /// Whether a video turned out to be cut off or damaged.
  bool is_partial() const { return is_partial_; }
  /// Throws Error if the labels cannot be saved.
  void close();

 private:
  std::optional<Store> store_;
  std::optional<Assistant> assistant_;
  std::optional<Server> server_;
  std::string address_;
  std::string invitation_;
  bool is_partial_ = false;
  int finals_told_ = 0;
};

}  // namespace haarvest::label
