#include "programs/cli/output_template.h"

#include <algorithm>

#include "base/json_type.h"
#include "io/os/system.h"
#include "lang/gotemplate/template.h"
#include "lang/gotemplate/times.h"

namespace drover::cli {

namespace {

using gotemplate::Value;

std::optional<gotemplate::Template>& template_in_use() {
  static std::optional<gotemplate::Template> in_use;
  return in_use;
}

bool is_one_of(std::string_view key, std::string_view keys) {
  return contains(keys, fmt::format(" {} ", key));
}

// Nomad gives its templates Go's structs. The JSON lacks their types, so its keys stand in for
// them.
constexpr std::string_view kDurationKeys =
    " Stagger MinHealthyTime HealthyDeadline ProgressDeadline Interval Delay MaxDelay Timeout "
    "Grace KillTimeout ShutdownDelay Splay LostAfter StopOnClientAfter Wait Deadline ";
constexpr std::string_view kTimeKeys =
    " StartedAt FinishedAt LastRestart RequireProgressBy WaitUntil Timestamp UpdateTime CreateTime "
    "ExpirationTime UpdatedAt ForceDeadline ";
constexpr std::string_view kMapKeys =
    " Meta CanaryMeta Env Attributes TaskStates Config Summary TaskGroups Drivers Items Dynamic "
    "Static Tasks TaskResources Volumes HostVolumes Links Details Header Policy Target "
    "FailedTGAllocs Tags GetterOptions GetterHeaders QueuedAllocations ";

Value template_value(const Json& json, std::string_view key, bool is_free_form) {
  if (json.is_bool()) return json.get_bool();
  if (json.is_double()) return json.get_double();
  if (json.is_number()) {
    const auto number = from_json<std::int64_t>(json);
    return is_one_of(key, kDurationKeys) ? gotemplate::value_of(Duration(number)) : number;
  }
  if (json.is_string()) {
    const std::string text(json.get_string());
    const auto time = is_one_of(key, kTimeKeys) ? gotemplate::parse_time(text, gotemplate::kRfc3339)
                                                : std::nullopt;
    return time ? gotemplate::value_of(gotemplate::Time{time->seconds, time->nanoseconds}) : text;
  }
  if (json.is_array()) {
    Value::List items;
    for (const Json& item : json.get_array())
      items.push_back(template_value(item, "", is_free_form));
    return items;
  }
  if (json.is_null() && is_one_of(key, kTimeKeys) && key != "ExpirationTime")
    return template_value("0001-01-01T00:00:00Z", key, false);
  const bool is_map = is_free_form || is_one_of(key, kMapKeys);
  if (json.is_null() && !is_map) return Value().with({.is_nil = true});
  Value::Map entries;
  for (const auto& member : members_of(json))
    entries[member.key()] =
        template_value(member.value(), is_map && key != "Summary" ? "" : member.key(),
                       is_free_form || is_one_of(key, " Config Policy "));
  return Value(std::move(entries)).with({.has_fixed_keys = !is_map});
}

}  // namespace

Status use_output_template(const std::string& text) {
  Result<gotemplate::Template> parsed =
      gotemplate::Template::parse(text, {}, gotemplate::Dialect::kCommand);
  if (!parsed) return invalid("the template: {}", parsed.error().message);
  template_in_use() = *std::move(parsed);
  return {};
}

std::optional<Result<std::string>> through_output_template(const Json& json) {
  if (!template_in_use()) return std::nullopt;
  return template_in_use()->render({.now = os::wall_time(),
                                    .dot = template_value(json, "", false),
                                    .most_steps = 100 * gotemplate::kMaxSteps});
}

}  // namespace drover::cli
