#include "formats/client_options.h"

#include <algorithm>
#include <array>

#include "base/time.h"
#include "formats/drivers/capabilities.h"
#include "formats/schema.h"

namespace drover::formats {

namespace {

struct DockerOption {
  std::string_view name;
  std::string_view key;  // In the plugin's `config`, with a dot after a block's name.
  Shape shape;
};
constexpr std::array<DockerOption, 9> kDockerOptions{
    {{"docker.endpoint", "endpoint", Shape::kText},
     {"docker.auth.config", "auth.config", Shape::kText},
     {"docker.auth.helper", "auth.helper", Shape::kText},
     {"docker.cleanup.image", "gc.image", Shape::kFlag},
     {"docker.cleanup.image.delay", "gc.image_delay", Shape::kDuration},
     {"docker.volumes.enabled", "volumes.enabled", Shape::kFlag},
     {"docker.volumes.selinuxlabel", "volumes.selinuxlabel", Shape::kText},
     {"docker.privileged.enabled", "allow_privileged", Shape::kFlag},
     {"docker.caps.allowlist", "allow_caps", Shape::kTexts}}};

// Null if the text does not fit the shape.
Json option_value(const std::string& text, Shape shape) {
  if (shape == Shape::kFlag) return parse_bool(text) ? Json(*parse_bool(text)) : Json();
  if (shape == Shape::kDuration)
    return parse_duration(text) ? Json(parse_duration(text)->count()) : Json();
  const Strings items = split_at_commas(text);
  return shape == Shape::kTexts ? Json(JsonArray(items.begin(), items.end())) : Json(text);
}

// The plugin's own block wins.
void move_to_plugin(const DockerOption& option, const std::string& text, JsonObject& plugins,
                    const model::Place& place) {
  Json* slot = &plugins["docker"];
  for (const std::string& key : split(option.key, "."))
    slot = &(slot->is_object() ? slot->get_object() : slot->emplace_object())[key];
  if (slot->is_null()) *slot = option_value(text, option.shape);
  place.require(!slot->is_null(), option.name, "{} does not suit {}", quote(text), option.name);
  if (option.shape == Shape::kTexts) check_capabilities(split_at_commas(text), option.name, place);
}

}  // namespace

void read_client_options(Json& agent, JsonObject& plugins, const model::Place& place,
                         Strings& meaningless) {
  static const Strings kUsed{"driver.allowlist", "driver.denylist", "driver.raw_exec.enable",
                             "env.denylist",     "user.denylist",   "user.checked_drivers"};
  JsonObject kept;
  for (const auto& option : fields_at(at(agent, "client"), "options")) {
    const std::string key =
        replace_all(replace_all(option.key(), "blacklist", "denylist"), "whitelist", "allowlist");
    const std::string text = to_display_text(option.value());
    if (const auto* moved = std::ranges::find(kDockerOptions, key, &DockerOption::name);
        moved != kDockerOptions.end()) {
      move_to_plugin(*moved, text, plugins, place);
    } else if (std::ranges::count(kUsed, key) > 0) {
      kept[key] = text;
    } else {
      const bool asks_nothing = key == "docker.nvidia_runtime" ||
                                (key == "docker.cleanup.container" && parse_bool(text) == true);
      place.require(asks_nothing || (!key.starts_with("user.") && !key.starts_with("docker.")),
                    option.key(), "{} is not supported yet", key);
      meaningless.push_back(fmt::format("client.options[{}]", quote(key)));
    }
  }
  if (at(agent, "client").is_object()) agent.at("client").get_object()["options"] = std::move(kept);
}

}  // namespace drover::formats
