#include <fontconfig/fontconfig.h>

#include <map>
#include <mutex>

#include "base/errors.h"
#include "base/installation.h"
#include "media/painting.h"
#include "media/vips.h"

namespace haarvest {
namespace {

/// A wheel brings fonts, and the settings that find them.
void use_bundled_fonts() {
  const std::optional<std::filesystem::path> settings = bundled("fonts/fonts.conf");
  if (!settings) return;
  FcConfig* config = FcConfigCreate();
  FcConfigParseAndLoad(config, reinterpret_cast<const FcChar8*>(settings->c_str()), FcTrue);
  FcConfigSetCurrent(config);
  FcConfigDestroy(config);
}

GrayImage rendered(const std::string& text, int height) {
  constexpr int kMostLetters = 200;
  using Text = std::unique_ptr<char, void (*)(void*)>;
  const Text valid(g_utf8_make_valid(text.data(), std::ssize(text)), g_free);
  const Text start(g_utf8_substring(valid.get(), 0,
                                    std::min<glong>(g_utf8_strlen(valid.get(), -1), kMostLetters)),
                   g_free);
  // libvips takes Pango's markup.
  const Text escaped(g_markup_escape_text(g_strdelimit(start.get(), "\t\r\n", ' '), -1), g_free);
  VipsImage* made = nullptr;
  const std::string font = fmt::format("DejaVu Sans,sans {}", height);
  if (vips_text(&made, escaped.get(), "font", font.c_str(), "dpi", 72, nullptr) != 0) {
    vips_error_clear();  // It has nothing that shows, such as spaces alone.
    return {};
  }
  const vips::Image image(made);
  return band_of(vips::samples_of<std::uint8_t>(image), 0);
}

}  // namespace

GrayImage lettering(const std::string& text, int height) {
  constexpr std::size_t kMostKept = 4096;
  static std::mutex mutex;
  static std::map<std::pair<std::string, int>, GrayImage> kept;
  const std::scoped_lock hold(mutex);
  if (kept.empty()) {
    vips::start();
    use_bundled_fonts();
  }
  const auto found = kept.find({text, height});
  if (found != kept.end()) return found->second;
  if (kept.size() == kMostKept) kept.clear();
  return kept[{text, height}] = rendered(text, height);
}

}  // namespace haarvest
