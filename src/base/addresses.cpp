#include "base/addresses.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.h"

namespace haarvest {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_secret_key(std::string_view key) {
  const auto parts = split("pas pw psw token key secret auth sig credential");
  return std::any_of(parts.begin(), parts.end(), [word = lower_case(key)](std::string_view part) {
    return word.find(part) != std::string::npos;
  });
}

/// Which characters of an address may belong to a secret. People paste passwords unescaped, so
/// wherever it can be read in two ways, both count.
class Secrets {
 public:
  explicit Secrets(std::string_view rest) : rest_(rest), hidden_(rest.size()) {
    const std::size_t query = std::min(rest.find('?'), rest.size());
    hide_user_password(query);
    hide_in_path(query);
    for (std::size_t start = query + 1; start < rest.size();) {
      const std::size_t end = std::min(rest.find('&', start), rest.size());
      const std::size_t equals = rest.find('=', start);
      // A bare token may end in =, and a password may hold an &.
      const bool has_value = rest.find_first_not_of('=', equals) < end;
      const bool is_secret = has_value && is_secret_key(rest.substr(start, equals - start));
      hide(has_value ? equals + 1 : start, is_secret ? rest.size() : end);
      start = end + 1;
    }
  }

  std::string starred() const {
    std::string shown;
    for (std::size_t i = 0; i < rest_.size(); ++i) {
      if (!hidden_[i]) shown += rest_[i];
      if (hidden_[i] && (i == 0 || !hidden_[i - 1])) shown += "***";
    }
    return shown;
  }

 private:
  void hide(std::size_t start, std::size_t end) {
    for (std::size_t i = start; i < end; ++i) hidden_[i] = true;
  }

  void hide_user_password(std::size_t query) {
    std::size_t end = rest_.rfind('@');
    const std::size_t colon = rest_.find(':');
    // After a whole host, and its port, an @ in a query's value is only that.
    const std::size_t host_start = rest_.substr(0, query).rfind('@') + 1;
    const std::string_view host =
        rest_.substr(host_start, rest_.find_first_of("/?", host_start) - host_start);
    const std::size_t port = host.rfind(':');
    const bool is_host =
        port == kNowhere || host.ends_with(']') || parse_number(host.substr(port + 1));
    if (end != kNowhere && is_host && rest_.find('=', query) < end) end = host_start - 1;
    if (end != kNowhere) hide(colon < end ? colon + 1 : 0, end);
  }

  /// Some cameras take KEY=VALUE there.
  void hide_in_path(std::size_t query) {
    for (std::size_t at = rest_.find('/'); (at = rest_.find('=', at)) < query; ++at) {
      const std::string_view before = rest_.substr(0, at);
      const std::size_t start = before.find_last_of("/&;");
      if (rest_[start] == ';' || is_secret_key(before.substr(start + 1)))
        hide(at + 1, rest_.size());
    }
  }

  std::string_view rest_;
  std::vector<bool> hidden_;
};

}  // namespace

std::string scheme_of(std::string_view name) {
  const std::string_view scheme = name.substr(0, name.find("://"));
  const bool word =
      std::all_of(scheme.begin(), scheme.end(), [](unsigned char c) { return std::isalnum(c); });
  return word && scheme.size() < name.size() ? lower_case(scheme) : "";
}

std::size_t start_of_host(std::string_view address) {
  if (const std::size_t mark = address.find("://"); mark != kNowhere) return mark + 3;
  const std::size_t mark = address.find(":/");
  const std::string scheme = lower_case(address.substr(0, mark));
  return mark != kNowhere && is_among(scheme, {"http", "https", "rtsp", "rtsps"}) ? mark + 2
                                                                                  : kNowhere;
}

std::string without_secrets(std::string_view address) {
  const std::size_t start = start_of_host(address);
  if (start == kNowhere) return std::string(address);
  return std::string(address.substr(0, start)) + Secrets(address.substr(start)).starred();
}

}  // namespace haarvest
