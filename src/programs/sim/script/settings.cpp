// Commands that start agents and let time pass.

#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

Status seed(const Line& line) {
  const auto number = parse_integer<std::uint64_t>(line.head().word(1));
  if (!number) return invalid("a seed is a number");
  line.world.stage.random = Random(*number);
  return {};
}

Status start_server(const Line& line) {
  model::ServerConfig& config = line.world.servers.config;
  TRY(line.head().read("ttl", config.min_heartbeat_ttl));
  TRY(line.head().read("grace", config.heartbeat_grace));
  if (line.head().has("evicts_every")) {
    Duration interval{};
    TRY(line.head().read("evicts_every", interval));
    config.eviction.rate = interval > 0s ? 1.0s / interval : 0;
  }
  TRY(line.head().read("large_zone_size", config.eviction.large_zone_size));
  TRY(line.head().read("large_job_size", config.large_job_size));
  TRY(line.head().read("shortest_pass", config.shortest_pass));
  TRY(line.head().read("piece_size", config.piece_size));
  if (config.piece_size == 0) return invalid("a piece has at least one byte");
  if (config.shortest_pass < 1 || config.shortest_pass > 1000)
    return invalid("a pass has from 1 to 1,000 changes");
  if (line.head().has("collects_after")) {
    TRY(line.head().read("collects_after", config.job_gc_interval));
    config.job_gc_threshold = config.eval_gc_threshold = config.batch_eval_gc_threshold =
        config.node_gc_threshold = config.deployment_gc_threshold = config.job_gc_interval;
  }
  int count = 1;
  TRY(line.head().read("replicas", count));
  if (count > 1 && (line.world.server().is_up() || !line.world.nodes.empty()))
    return invalid("the number of servers is set before anything starts");
  if (count > 1) line.world.servers.replicate(count);
  for (ServerAgent& agent : line.world.servers.agents) agent.start();
  return {};
}

Status start_node_named(const Line& line, const std::string& name) {
  const Clause& head = line.head();
  NodeAgent& agent = line.world.node(name);
  if (agent.is_up()) return {};
  model::Node& node = agent.config.node;
  node.node_class = head.text("class", node.node_class);
  if (head.has("class")) node.meta["class"] = node.node_class;
  node.datacenter = head.text("dc", node.datacenter);
  node.address = head.text("address", node.address);
  node.bridge_subnets = {head.text("subnet", node.bridge_subnets[0])};
  if (head.has("bridge"))
    node.conditions.networks["bridge"] =
        head.text("bridge") == "ok" ? "" : "its subnet overlaps a route";
  TRY(head.read("cpu", node.total.cpu));
  TRY(head.read("max_kill_timeout", node.max_kill_timeout));
  TRY(head.read("keeps", agent.config.allocs_kept));
  if (head.has("old")) agent.config.features.clear();
  if (head.has("upgraded")) agent.config.features = node::Runner::Config{}.features;
  if (head.has("store_lost")) {
    agent.machine.kill_shims("", "machine");
    agent.disk.wipe();
    line.world.witness.note_wipe(name);
  }
  agent.start();
  return {};
}

Status start_node(const Line& line) { return start_node_named(line, line.head().word(1)); }

Status start_both(const Line& line) {
  TRY(start_server(line));
  return start_node_named(line, "n1");
}

Status advance(const Line& line) {
  const std::optional<Duration> time = parse_duration(line.head().word(1));
  if (!time || time < 0s) return invalid("advance takes a duration");
  line.world.advance(*time);
  return {};
}

Status converge(const Line& line) {
  line.world.converge();
  return {};
}

Status wind_down(const Line& line) {
  line.world.converge();
  line.world.wind_down();
  return {};
}

}  // namespace

Verbs setting_verbs() {
  return {{"seed", seed},          {"server", start_server}, {"node", start_node},
          {"agent", start_both},   {"advance", advance},     {"converge", converge},
          {"wind-down", wind_down}};
}

}  // namespace drover::sim
