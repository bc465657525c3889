// libFuzzer targets for the parsers that are Drover's own. DROVER_FUZZ names one: see scripts/fuzz.

#include <cstdlib>

#include "agent/api/filter.h"
#include "base/check.h"
#include "base/version.h"
#include "core/hooks/notice.h"
#include "core/protocol/messages.h"
#include "formats/agent_config.h"
#include "formats/job_file.h"
#include "formats/job_json.h"
#include "formats/policy_file.h"
#include "formats/set_file.h"
#include "lang/gotemplate/template.h"
#include "model/artifact_source.h"
#include "model/node.h"

namespace drover {
namespace {

// What is accepted must also be accepted as Drover writes it, and mean the same.
void accept_twice(const Json& json) {
  const auto job = formats::accept_job(json);
  if (job)
    CHECK(formats::accept_job(formats::to_json(*job))
              .map([&](const model::Job& again) { return again == *job; })
              .value_or(false));
}

void job_file(std::string_view text) {
  if (const auto file = formats::read_hcl_job("fuzz", text, {})) accept_twice(file->job);
}

void job_json(std::string_view text) {
  if (const auto json = parse_json(text)) accept_twice(*json);
}

void job_set(std::string_view text) { std::ignore = formats::read_sets("fuzz", text, {}); }

void agent_config(std::string_view text) {
  formats::AgentConfig config;
  std::ignore = formats::merge_agent_config("fuzz", text, config);
}

void policy(std::string_view text) { std::ignore = formats::read_policy("fuzz", text); }

void go_template(std::string_view text) {
  if (const auto parsed = gotemplate::Template::parse(text))
    std::ignore = parsed->render({[](const std::string& name) { return name + name; }});
}

void filter(std::string_view text) {
  static const Json kRecord{{"ID", "web"},
                            {"Meta", {{"team", "a"}, {"tier", "1"}}},
                            {"Datacenters", {"dc1", "dc2", "dc3"}},
                            {"Periodic", nullptr}};
  if (const auto passes = api::parse_filter(text)) std::ignore = (*passes)(kRecord);
}

void message(std::string_view bytes) {
  if (const auto heard = protocol::LineToNode().open(bytes); heard && *heard)
    CHECK(protocol::LineToNode().open(protocol::LineToServer().seal(**heard)).has_value());
  std::ignore = protocol::LineToServer().open(bytes);
}

void notice(std::string_view body) {
  const Now now{Instant{1'800'000'000s}, Instant{1'800'000'000s}};
  const auto read = hooks::read_message(body, now);
  if (!read || !*read || (*read)->kind != hooks::Notice::Kind::kHook) return;
  hooks::Notice expected = **read;
  if (expected.request_id.empty()) expected.request_id = expected.instance;  // It is given one.
  CHECK(hooks::read_message(write_message(**read), now).value_or(std::nullopt) == expected);
}

void short_text(std::string_view text) {
  if (const auto duration = parse_duration(text))
    CHECK(parse_duration(format_duration(*duration)) == duration);
  if (const auto instant = parse_instant(text))
    CHECK(parse_instant(format_instant(*instant)) == instant);
  std::ignore = model::parse_ranges(text);
  std::ignore = parse_size(text);
  const Instant now{1'800'000'000s};
  if (const auto times = model::launch_times(
          {.spec = std::string(text), .time_zone = "Europe/Oslo"}, now - 9000h, now))
    CHECK(times->due.value_or(now) <= now && times->next.value_or(Instant::max()) > now);
  std::ignore = model::parse_source({.getter_source = std::string(text)});
  const std::size_t bar = std::min(text.find('|'), text.size());
  for (const auto kind : {Versioning::kLoose, Versioning::kSemver})
    std::ignore =
        version_meets(text.substr(0, bar), text.substr(std::min(bar + 1, text.size())), kind);
}

auto chosen_target() {
  const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"job-file", job_file},     {"job-json", job_json}, {"agent-config", agent_config},
      {"template", go_template},  {"filter", filter},     {"message", message},
      {"short-text", short_text}, {"job-set", job_set},   {"notice", notice},
      {"policy", policy}};
  const char* name = std::getenv("DROVER_FUZZ");
  CHECK(name != nullptr && targets.contains(name));
  return targets.at(name);
}

}  // namespace
}  // namespace drover

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto kTarget = drover::chosen_target();
  kTarget({reinterpret_cast<const char*>(data), size});
  return 0;
}
