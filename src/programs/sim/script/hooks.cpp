// Commands for termination hooks.

#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

constexpr Duration kEver = 10'000h;

Status read_or_ever(const Clause& clause, std::string_view name, Duration& value) {
  if (clause.text(name) != "ever") return clause.read(name, value);
  value = kEver;
  return {};
}

Status set_aws(const Line& line) {
  Cloud& cloud = line.world.cloud;
  Duration throttles_for{};
  TRY(line.head().read("heartbeat_timeout", cloud.terms.heartbeat_timeout));
  TRY(line.head().read("latency", cloud.latency));
  TRY(line.head().read("refuses_deregistration", cloud.refuses_deregistration));
  TRY(line.head().read("throttles_for", throttles_for));
  Duration refuses_keys_for{};
  TRY(line.head().read("refuses_keys_for", refuses_keys_for));
  if (refuses_keys_for > 0s) cloud.keys_refused_until = line.world.stage.now() + refuses_keys_for;
  if (throttles_for > 0s) cloud.throttled_until = line.world.stage.now() + throttles_for;
  return {};
}

Status set_flags(const Line& line) {
  using enum hooks::Settings::OnTimeout;
  const Clause& head = line.head();
  hooks::Settings& settings = line.world.cloud.settings;
  if (head.has("api_wait")) TRY(head.read("api_wait", settings.api_wait.emplace()));
  TRY(head.read("drain_timeout", settings.drain_timeout));
  TRY(head.read("drain_retries", settings.drain_retries));
  TRY(head.read("max_grace", settings.max_grace));
  TRY(head.read("max_time_to_process", settings.max_time_to_process));
  TRY(head.read("max_drain_concurrency", settings.max_drain_concurrency));
  TRY(head.read("drains_on_rebalance", settings.drains_on_rebalance));
  if (head.text("on_drain_timeout") == "hold") settings.on_drain_timeout = kHold;
  if (head.text("on_drain_timeout") == "abandon") settings.on_drain_timeout = kAbandon;
  return {};
}

Status start_handler(const Line& line) {
  Cloud& cloud = line.world.cloud;
  const std::string name = line.head().word(1);
  HookAgent& agent = cloud.agents.try_emplace(name, line.world.stage, name, cloud).first->second;
  TRY(line.head().read("failures", agent.disk.failures_due));
  if (line.head().has("store_lost") && !agent.is_up()) {
    agent.disk.wipe();
    cloud.note_lost_store();
  }
  agent.start();
  return {};
}

Status add_instance(const Line& line) {
  const Clause& head = line.head();
  const Instant now = line.world.stage.now();
  Instance::Pod pod{{.grace = 30s, .tolerates_cordon = head.has("returns")}, 2s};
  std::size_t pods = 1;
  Duration blocked_for{};
  Duration joins_after{};
  TRY(head.read("pods", pods));
  TRY(head.read("grace", pod.pod.grace));
  TRY(read_or_ever(head, "exits_after", pod.exits_after));
  TRY(read_or_ever(head, "blocked_for", blocked_for));
  TRY(read_or_ever(head, "joins_after", joins_after));
  pod.blocked_until = now + blocked_for;
  line.world.cloud.instances[head.word(1)] = {
      .pods = std::vector(joins_after == kEver ? 0 : pods, pod),
      .joins_at = now + joins_after,
      .down_from = head.has("down") ? now : Instant::max(),
      .has_returning_pod = head.has("returns"),
      .balanced_until = head.has("balanced") ? Instant::max() : Instant{}};
  if (!head.has("pooled_for")) return {};
  return head.read("pooled_for", line.world.cloud.instances[head.word(1)].pooled_for.emplace());
}

Status on_instance(const Line& line) {
  Cloud& cloud = line.world.cloud;
  const Instant now = line.world.stage.now();
  const std::string verb = line.head().word(0);
  const std::string id = line.head().word(1);
  Instance* instance = lookup(cloud.instances, id);
  if (instance == nullptr) return invalid("there is no instance {}", quote(id));
  int messages = 1;
  TRY(line.head().read("messages", messages));
  if (verb == "terminate") cloud.terminate(id, messages);
  if (verb == "interrupt") {
    if (line.head().has("comes_back")) {
      cloud.send({hooks::Notice::Kind::kSpot, id, now});
    } else {
      cloud.interrupt(id);
    }
  }
  instance->was_advised |= verb == "advise";
  if (verb == "advise") cloud.send({hooks::Notice::Kind::kRebalance, id, now});
  if (verb == "land" && instance->has_node(now)) instance->pods.push_back({{30s}, 28s, {}, now});
  if (verb == "flap") pull_forward(instance->flapped_at, now);
  if (verb == "register") instance->balanced_until = Instant::max();
  if (verb == "unlist" && instance->has_node(now)) {
    instance->joins_at = now + 20s;
    instance->is_cordoned = false;
  }
  return {};
}

Status set_api(const Line& line) {
  static const std::map<std::string, Cloud::Api> kStates{{"answers", Cloud::Api::kUp},
                                                         {"refuses", Cloud::Api::kRefusing},
                                                         {"hangs", Cloud::Api::kHung}};
  const Cloud::Api* state = lookup(kStates, line.head().word(1));
  if (state == nullptr) return invalid("the API answers, refuses or hangs");
  line.world.cloud.set_api(*state);
  line.world.cloud.check_reasons();
  return {};
}

Status print_hooks(const Line& line) {
  Stage& stage = line.world.stage;
  for (const auto& [name, agent] : line.world.cloud.agents) {
    if (agent.handler() == nullptr) continue;
    for (const auto& [id, termination] : agent.handler()->terminations()) {
      const auto reason = termination.reason(agent.handler()->settings(), stage.now());
      stage.say("{} is {}{}", id, name_of(termination.record().step),
                reason ? fmt::format(", {} until t={}: {}", name_of(reason->code),
                                     Stage::text_of(*reason->until), reason->message)
                       : "");
    }
  }
  return {};
}

Status let_go(const Line& line) {
  World& world = line.world;
  world.cloud.set_api(Cloud::Api::kUp);
  for (auto& [name, agent] : world.cloud.agents) {
    agent.thaw();
    agent.start();
  }
  const Instant limit = world.stage.now() + 55h;
  do {
    world.cloud.check_reasons();
    world.advance(11min);
  } while (!world.witness.violation() && world.cloud.leftover() && world.stage.now() < limit);
  world.witness.report(world.cloud.leftover());
  return {};
}

}  // namespace

Verbs hook_verbs() {
  return {{"aws", set_aws},           {"flags", set_flags},       {"handler", start_handler},
          {"instance", add_instance}, {"terminate", on_instance}, {"interrupt", on_instance},
          {"advise", on_instance},    {"land", on_instance},      {"unlist", on_instance},
          {"flap", on_instance},      {"register", on_instance},  {"api", set_api},
          {"hooks", print_hooks},     {"let-go", let_go}};
}

}  // namespace drover::sim
