#include "jobs/named_models.h"

#include "base/errors.h"
#include "base/installation.h"
#include "model/describe.h"
#include "model_io/built_in.h"

namespace haarvest {

Cascade load_named_model(const std::filesystem::path& name) {
  const std::optional<std::filesystem::path> folder = bundled("data");
  const auto own = folder && is_model_name(name) ? stock_cascade_in(*folder, name) : std::nullopt;
  return load_cascade(own.value_or(name));
}

Cascade load_finished_model(const std::filesystem::path& name) {
  Cascade model = load_named_model(name);
  located(name.string(), [&] { require_finished(model); });
  return model;
}

}  // namespace haarvest
