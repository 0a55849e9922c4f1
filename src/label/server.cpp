#include "label/server.h"

#include <httplib.h>

#include <random>

#include "base/errors.h"
#include "frontend/catalogue.h"
#include "label/api.h"

namespace haarvest::label {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::size_t kLargestRequest = std::size_t{16} << 20U;

std::string random_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

/// In a time that does not tell how much of it was right.
bool starts_with_secret(const std::string& text, const std::string& secret) {
  if (text.size() < secret.size()) return false;
  unsigned differences = 0;
  for (std::size_t i = 0; i < secret.size(); ++i)
    differences |= static_cast<unsigned char>(text[i] ^ secret[i]);
  return differences == 0;
}

Reply refusal(int status, const std::string& reason) {
  return {status, "application/json", fmt::format(R"({{"error": {}}})", json_string(reason))};
}

void send(const Reply& reply, httplib::Response& response) {
  response.status = reply.status;
  response.set_content(reply.body, reply.type);
  response.set_header("Cache-Control",
                      reply.is_immutable ? "private, max-age=86400" : "private, max-age=0");
}

}  // namespace

struct Server::State {
  httplib::Server http;
  std::string prefix = "/" + random_token() + "/";
  std::string invitation = "/" + random_token();
  std::atomic<bool> is_invitation_used = false;
  int port = 0;
  std::atomic<bool> ended = false;
  std::thread thread;

  /// The host guards against a name that is pointed at this machine, and the origin against other
  /// sites in the same browser.
  bool admits(const httplib::Request& request, const std::string& secret) const {
    const std::string host = request.get_header_value("Host");
    const std::string suffix = port == 80 ? "" : fmt::format(":{}", port);
    return (request.method == "GET" || request.method == "POST") &&
           (host == kLoopback + suffix || host == "localhost" + suffix) &&
           (!request.has_header("Origin") ||
            request.get_header_value("Origin") == "http://" + host) &&
           starts_with_secret(request.path, secret);
  }
};

Server::Server(Store& store, Assistant& assistant, int port) : state_(std::make_unique<State>()) {
  httplib::Server& http = state_->http;
  // This comes before a body is read. With one request to a connection, the rest is never read.
  http.set_keep_alive_max_count(1).set_pre_routing_handler([state = state_.get()](
                                                               const httplib::Request& request,
                                                               httplib::Response& response) {
    if (state->admits(request, state->prefix)) return httplib::Server::HandlerResponse::Unhandled;
    if (state->admits(request, state->invitation) && !state->is_invitation_used.exchange(true)) {
      response.set_redirect(state->prefix, 303);
    } else {
      send({403, "text/plain", "Open the whole address that haarvest label printed.\n"}, response);
    }
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto handle = [&store, &assistant, state = state_.get()](const httplib::Request& request,
                                                                 const std::string& body,
                                                                 httplib::Response& response) {
    try {
      send(answer(store, assistant, request.method == "POST",
                  request.path.substr(state->prefix.size()), body),
           response);
    } catch (const std::exception& error) {
      send(refusal(400, spelt_for(FrontEnd::kCommandLine, error.what())), response);
    }
  };
  http.Get(".*", [handle](const httplib::Request& request, httplib::Response& response) {
    handle(request, "", response);
  });
  // The library's own limit does not hold for a body that is chunked or packed.
  http.Post(".*", [handle](const httplib::Request& request, httplib::Response& response,
                           const httplib::ContentReader& read) {
    std::string body;
    const bool whole =
        !request.is_multipart_form_data() && read([&](const char* bytes, std::size_t count) {
          return body.append(bytes, count).size() <= kLargestRequest;
        });
    whole ? handle(request, body, response)
          : send(refusal(413, "the request must be JSON of at most 16 MB"), response);
  });
  http.set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"Referrer-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"}});
  http.set_keep_alive_timeout(1).set_tcp_nodelay(true);
  // The library's default would let a second program listen on the same port.
  http.set_socket_options([](auto socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  state_->port = port == 0                            ? http.bind_to_any_port(kLoopback)
                 : http.bind_to_port(kLoopback, port) ? port
                                                      : -1;
  if (state_->port < 0)
    fail("cannot listen on port {}; choose another, or 0 for any that is free", port);
  state_->thread = std::thread([state = state_.get()] {
    state->http.listen_after_bind();
    state->ended = true;
  });
}

Server::~Server() {
  // Stopping does nothing to a server that has yet to start.
  while (!state_->http.is_running() && !state_->ended) std::this_thread::yield();
  state_->http.stop();
  state_->thread.join();
}

std::string Server::address() const {
  return fmt::format("http://{}:{}{}", kLoopback, state_->port, state_->prefix);
}

std::string Server::invitation() const {
  return fmt::format("http://{}:{}{}", kLoopback, state_->port, state_->invitation);
}

}  // namespace haarvest::label
