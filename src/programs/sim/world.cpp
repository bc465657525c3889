#include "programs/sim/world.h"

#include "core/cluster/collection/collector.h"
#include "core/cluster/jobs/requests.h"
#include "core/cluster/sets/requests.h"

namespace drover::sim {
namespace {

// Covers the longest back-off that scripts use, and a clock that was set back.
constexpr Duration kTimeToConverge = 20min;
constexpr Duration kLookEvery = 7s;

}  // namespace

NodeAgent& World::node(const std::string& name) {
  if (NodeAgent* known = lookup(nodes, name)) return *known;
  const model::Node description{
      .id = {(nodes.size() + 1) << 32U, 1},
      .name = name,
      .datacenter = "dc1",
      .node_pool = "default",
      .address = fmt::format("192.0.2.{}", nodes.size() + 1),
      .drivers = {"raw_exec"},
      .total = {1000, 10'000, 100'000},
      .conditions = {.networks = {{"none", ""}, {"bridge", ""}, {"cluster", ""}, {"cni/x", ""}}},
      .bridge_subnets = {"172.26.64.0/29"}};
  NodeAgent& added =
      nodes.try_emplace(name, description, servers, network, vault, witness).first->second;
  for (auto& [each, agent] : nodes) agent.machine.suffix = nodes.size() > 1 ? " on " + each : "";
  return added;
}

void World::advance(Duration time) {
  const Instant end = stage.now() + time;
  while (!witness.violation() && stage.timeline.step(end)) witness.after_step();
}

void World::await(const std::function<std::optional<Violation>()>& what_is_wrong,
                  const Callback& nudge) {
  const Instant limit = stage.now() + kTimeToConverge;
  for (bool is_first = true;
       !witness.violation() && stage.now() < limit && (is_first || what_is_wrong());
       is_first = false) {
    nudge();
    advance(kLookEvery);
  }
  witness.report(what_is_wrong());
  witness.check_indexes();
  witness.check_explanations();
}

void World::confirm_restore() {
  server().request([this](protocol::ServerHost& host, Instant) {
    return host.confirm_restore().map([&] { witness.note_confirmation(); });
  });
}

void World::converge() {
  const auto mend = [](AgentProcess& party, Disk& disk) {
    disk.failures_due = 0;
    party.crash_after(0);
    party.thaw();
    party.start();
  };
  for (ServerAgent& agent : servers.agents) mend(agent, agent.disk);
  for (auto& [name, agent] : nodes) {
    mend(agent, agent.disk);
    agent.machine.set_sick("", false);
    if (agent.is_up()) agent.host()->sense(agent.config.node.conditions);
  }
  network.weather = {network.weather.latency};
  network.heal_all();
  vault.set(Vault::Condition::kUp);
  if (servers.quorum) {
    servers.quorum->is_lost = false;
    servers.quorum->cut_off.clear();
  }
  await([this] { return witness.unsettled(); },
        [this] {
          if (witness.awaits_confirmation()) confirm_restore();
        });
}

void World::wind_down() {
  await([this] { return witness.leftover(); },
        [this] {
          server().request([this](protocol::ServerHost& host, Instant now) {
            for (const auto& set : host.cluster().state().sets()) {
              witness.note_deletion(*set, false);
              std::ignore =
                  cluster::delete_set(host.cluster(), set->key, model::Urgency::kGraceful, now);
            }
            for (const auto& job : witness.archive().all<cluster::JobRecord>()) {
              if (job->set == 0 && !witness.archive().spec(job->version).stop)
                cluster::stop_job(host.cluster(), job->key, model::Urgency::kGraceful, false, now);
            }
            cluster::collect_garbage(host.cluster());
            return Status();
          });
        });
}

}  // namespace drover::sim
