#pragma once

#include <memory>
#include <string>

#include "label/assistant.h"

namespace haarvest::label {

/// Serves the page on the loopback address, to requests that carry its token and come from no other
/// site. It runs on its own threads until it is destroyed, and borrows its arguments.
class Server {
 public:
  /// A port of 0 takes a free one. Throws Error if it cannot listen.
  Server(Store& store, Assistant& assistant, int port);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// Of the page, token included.
  std::string address() const;
  /// Leads to `address` once. It is for starting a browser, whose arguments every user can read.
  std::string invitation() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace haarvest::label
