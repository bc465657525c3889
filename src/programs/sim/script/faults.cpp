// Commands that break things.

#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

Result<NodeAgent*> node_named(const Line& line) {
  if (NodeAgent* agent = lookup(line.world.nodes, line.head().word(1))) return agent;
  return invalid("there is no node {}", quote(line.head().word(1)));
}

Result<AgentProcess*> party_named(const Line& line) {
  if (line.head().word(1) == "server") return &line.world.server();
  if (HookAgent* agent = lookup(line.world.cloud.agents, line.head().word(1))) return agent;
  return TRY(node_named(line));
}

Status crash(const Line& line) {
  if (line.head().word(1).empty()) {
    for (ServerAgent& agent : line.world.servers.agents) agent.crash();
    for (auto& [name, agent] : line.world.nodes) agent.crash();
    return {};
  }
  int steps = 0;
  TRY(line.head().read("after", steps));
  AgentProcess& party = *TRY(party_named(line));
  if (steps > 0 && party.is_up()) {
    party.crash_after(steps);
  } else {
    party.crash();
  }
  return {};
}

Status freeze(const Line& line) {
  TRY(party_named(line))->freeze();
  return {};
}

// The name "server" selects every server, since the leader may have changed since the fault.
Result<std::vector<AgentProcess*>> parties_named(const Line& line) {
  if (line.head().word(1) != "server") return std::vector{TRY(party_named(line))};
  std::vector<AgentProcess*> all;
  all.reserve(line.world.servers.agents.size());
  for (ServerAgent& agent : line.world.servers.agents) all.push_back(&agent);
  return all;
}

Status thaw(const Line& line) {
  for (AgentProcess* party : TRY(parties_named(line))) party->thaw();
  return {};
}

Status trouble_quorum(const Line& line) {
  std::optional<Quorum>& quorum = line.world.servers.quorum;
  if (!quorum) return invalid("a lone server has no quorum");
  const std::string what = line.head().word(1);
  if (what != "lost" && what != "cuts-off-leader" && what != "back")
    return invalid("a quorum is lost, cuts-off-leader or is back");
  quorum->is_lost = what == "lost";
  if (what == "cuts-off-leader") quorum->cut_off.insert(line.world.server().name());
  if (what == "back") quorum->cut_off.clear();
  return {};
}

Status save_snapshot(const Line& line) {
  line.world.server().save_snapshot();
  return {};
}

Status restore_snapshot(const Line& line) { return line.world.server().restore_snapshot(); }

Status confirm_restore(const Line& line) {
  line.world.confirm_restore();
  return {};
}

Status destroy(const Line& line) {
  TRY(node_named(line))->power_off();
  return {};
}

Status reboot(const Line& line) {
  NodeAgent& agent = *TRY(node_named(line));
  agent.power_off();
  agent.power_on();
  agent.start();
  return {};
}

Status give_notice(const Line& line) {
  NodeAgent& agent = *TRY(node_named(line));
  std::optional<Duration> time_left;
  if (line.head().has("ends_in")) TRY(line.head().read("ends_in", time_left.emplace()));
  if (line.head().has("withdrawn")) {
    agent.withdraw_notice();
  } else {
    agent.give_notice(time_left);
  }
  return {};
}

Status shut_down(const Line& line) {
  TRY(node_named(line))->shut_down();
  return {};
}

Status partition(const Line& line) {
  line.world.network.cut_off(TRY(node_named(line))->name());
  return {};
}

Status heal(const Line& line) {
  Network& network = line.world.network;
  if (line.head().word(1).empty()) {
    network.heal_all();
  } else {
    network.heal(TRY(node_named(line))->name());
  }
  return {};
}

Status set_weather(const Line& line) {
  Network::Faults& weather = line.world.network.weather;
  TRY(line.head().read("latency", weather.latency));
  TRY(line.head().read("jitter", weather.jitter));
  TRY(line.head().read("losses", weather.losses));
  TRY(line.head().read("repeats", weather.repeats));
  return line.head().read("reorders", weather.reorders);
}

Status set_disk(const Line& line) {
  Disk& disk =
      line.head().word(1) == "server" ? line.world.server().disk : TRY(node_named(line))->disk;
  TRY(line.head().read("latency", disk.latency));
  for (ServerAgent& agent : line.world.servers.agents)
    agent.disk.latency = line.world.server().disk.latency;
  return line.head().read("failures", disk.failures_due);
}

Status set_clock(const Line& line) {
  Duration error{};
  TRY(line.head().read("off_by", error));
  for (AgentProcess* party : TRY(parties_named(line))) party->set_clock(error);
  return {};
}

Status set_fitness(const Line& line) {
  NodeAgent& agent = *TRY(node_named(line));
  agent.run([&agent, is_fit = line.head().word(0) == "fit"] {
    agent.host()->sense(
        {.unfit = is_fit ? "" : "it is broken", .networks = agent.config.node.conditions.networks});
  });
  return {};
}

Status ail_driver(const Line& line) {
  NodeAgent& agent = *TRY(node_named(line));
  agent.run([&agent] {
    agent.host()->sense({.ailing_drivers = {{"raw_exec", "its engine does not answer"}},
                         .networks = agent.config.node.conditions.networks});
  });
  return {};
}

Status set_vault(const Line& line) {
  using enum Vault::Condition;
  Vault& vault = line.world.vault;
  for (const auto& [word, condition] :
       {std::pair("up", kUp), {"slow", kSlow}, {"sealed", kSealed}, {"down", kDown}}) {
    if (line.head().has(word)) vault.set(condition);
  }
  if (line.head().has("revokes")) vault.revoke_all();
  TRY(line.head().read("denies", vault.denies));
  TRY(line.head().read("token_ttl", vault.token_ttl));
  TRY(line.head().read("lease_ttl", vault.lease_ttl));
  return line.head().read("longest_lease", vault.longest_lease);
}

Status kill_shims(const Line& line) {
  for (auto& [name, agent] : line.world.nodes)
    agent.machine.kill_shims(line.head().word(1), "shim");
  return {};
}

Status set_health(const Line& line) {
  for (auto& [name, agent] : line.world.nodes)
    agent.machine.set_sick(line.head().word(1), line.head().word(0) == "sicken");
  return {};
}

}  // namespace

Verbs fault_verbs() {
  return {{"crash", crash},
          {"freeze", freeze},
          {"thaw", thaw},
          {"quorum", trouble_quorum},
          {"destroy", destroy},
          {"reboot", reboot},
          {"partition", partition},
          {"heal", heal},
          {"network", set_weather},
          {"disk", set_disk},
          {"clock", set_clock},
          {"vault", set_vault},
          {"kill-shim", kill_shims},
          {"sicken", set_health},
          {"cure", set_health},
          {"unfit", set_fitness},
          {"ail", ail_driver},
          {"fit", set_fitness},
          {"notice", give_notice},
          {"shut-down", shut_down},
          {"snapshot", save_snapshot},
          {"restore", restore_snapshot},
          {"confirm", confirm_restore}};
}

}  // namespace drover::sim
