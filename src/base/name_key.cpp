#include "base/name_key.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/text.h"

namespace haarvest {
namespace {

utf8proc_int32_t plain_space(utf8proc_int32_t character, void* /*unused*/) {
  return utf8proc_category(character) == UTF8PROC_CATEGORY_ZS ? ' ' : character;
}

std::string normalised(std::string_view name, bool caseless) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c > ' ' && c < 128; }))
    return caseless ? lower_case(name) : std::string(name);
  const int options = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE;
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length = utf8proc_map_custom(
      reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &mapped,
      static_cast<utf8proc_option_t>(options | (caseless ? UTF8PROC_CASEFOLD : 0)), plain_space,
      nullptr);
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, std::free);
  if (length < 0) return caseless ? lower_case(name) : std::string(name);
  std::string key;
  for (const std::string_view word :
       split({reinterpret_cast<const char*>(mapped), static_cast<std::size_t>(length)}))
    key.append(key.empty() ? "" : " ").append(word);
  return key;
}

}  // namespace

std::string name_key(std::string_view name) { return normalised(name, false); }

std::string caseless_name_key(std::string_view name) { return normalised(name, true); }

}  // namespace haarvest
