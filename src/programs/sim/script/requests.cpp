// Commands that a user could give.

#include "core/cluster/deployments/requests.h"

#include "core/cluster/collection/collector.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/admission.h"
#include "core/cluster/jobs/launches.h"
#include "core/cluster/jobs/rebalance.h"
#include "core/cluster/jobs/requests.h"
#include "core/cluster/nodes/drains.h"
#include "core/cluster/nodes/taints.h"
#include "core/cluster/settings/requests.h"
#include "core/cluster/variables/locks.h"
#include "core/cluster/variables/requests.h"
#include "programs/sim/script/jobs.h"
#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

using cluster::Cluster;

Status ignore_receipt(const Result<cluster::Receipt>& receipt) {
  return receipt.map([](const cluster::Receipt&) {});
}

model::Urgency urgency_of(const Clause& head) {
  if (head.has("now")) return model::Urgency::kNow;
  return head.has("no_delay") ? model::Urgency::kSkipDelay : model::Urgency::kGraceful;
}

// A frozen server takes the request later, so `act` owns all that it uses.
Status about_job(
    const Line& line,
    std::function<Result<cluster::Receipt>(Cluster&, const model::JobKey&, Instant)> act) {
  line.world.server().request([&world = line.world,
                               key = model::JobKey{"default", line.head().word(1)},
                               act = std::move(act)](protocol::ServerHost& host, Instant now) {
    world.witness.job(key.id).last_request = world.stage.now();
    const Status status = ignore_receipt(act(host.cluster(), key, now));
    world.witness.note_request(host.cluster().state(), key);
    return status;
  });
  return {};
}

Status run(const Line& line) {
  const model::Job job = TRY(job_from(line.clauses));
  if (job.task_groups[0].disconnect_policy().stop_on_client_after)
    line.world.witness.job(job.id).may_stop_alone = true;
  if (job.task_groups[0].max_run_duration) line.world.witness.job(job.id).had_time_limit = true;
  if (line.head().has("limit")) line.world.witness.job(job.id).may_restart_by_check = true;
  if (job.periodic && !job.periodic->prohibit_overlap)
    line.world.witness.job(job.id).may_overlap = true;
  return about_job(
      line, [job, &stage = line.world.stage](Cluster& cluster, const model::JobKey&, Instant now) {
        for (const std::string& warning : cluster::warnings_for(cluster, job))
          stage.say("warning: {}", warning);
        return cluster::register_job(cluster, job, {}, {}, now);
      });
}

Status stop(const Line& line) {
  if (line.head().has("now")) line.world.witness.job(line.head().word(1)).hurried = true;
  return about_job(
      line, [head = line.head()](Cluster& cluster, const model::JobKey& key, Instant now) {
        return cluster::stop_job(cluster, key, urgency_of(head), head.has("purge"), now);
      });
}

Result<int> number_in(const Line& line) {
  const int number = parse_integer<int>(line.head().word(2)).value_or(-1);
  if (number < 0) return invalid("{} takes a job and a number", line.head().word(0));
  return number;
}

Status revert(const Line& line) {
  return about_job(line, [version = TRY(number_in(line))](Cluster& cluster,
                                                          const model::JobKey& key, Instant now) {
    return cluster::revert_job(cluster, key, version, {}, now);
  });
}

Status scale(const Line& line) {
  return about_job(line, [count = TRY(number_in(line))](Cluster& cluster, const model::JobKey& key,
                                                        Instant now) {
    return cluster::scale_job(cluster, key, {.group = "g", .count = count}, {}, now);
  });
}

Status retry(const Line& line) {
  return about_job(line, [](Cluster& cluster, const model::JobKey& key, Instant now) {
    return cluster::evaluate_job(cluster, key, true, now);
  });
}

Status steer(const Line& line) {
  return about_job(
      line,
      [verb = line.head().word(0)](Cluster& cluster, const model::JobKey& key,
                                   Instant now) -> Result<cluster::Receipt> {
        const auto job = cluster.state().job(key);
        const auto deployment =
            job == nullptr ? nullptr : cluster::deployment_of(cluster.state(), job->serial);
        if (deployment == nullptr) return invalid("no deployment");
        if (verb == "promote") {
          TRY(cluster::promote_deployment(cluster, deployment->id, {}, now));
        } else {
          TRY(verb == "fail"
                  ? cluster::fail_deployment(cluster, deployment->id, now)
                  : cluster::pause_deployment(cluster, deployment->id, verb == "pause", now));
        }
        return cluster::Receipt{};
      });
}

Status set_variable(const Line& line) {
  const model::Variable variable{
      "default", "nomad/jobs/" + line.head().word(1), {{"value", line.head().word(2)}}};
  line.world.server().request([variable](protocol::ServerHost& host, Instant now) -> Status {
    const std::string nonce = fmt::format("{:012}", host.cluster().state().counters().index);
    if (variable.items.at("value").empty()) {
      cluster::delete_variable(host.cluster(), variable.namespace_, variable.path, {}, now);
    } else {
      TRY(cluster::put_variable(host.cluster(), variable, {}, nonce, now));
    }
    return {};
  });
  return {};
}

// The second word is the holder's id. All compete for one variable.
Status use_lock(const Line& line) {
  cluster::VariableLock lock{line.head().word(1), 10s, 5s};
  TRY(line.head().read("ttl", lock.ttl));
  line.world.server().request([lock, verb = line.head().word(0), &witness = line.world.witness](
                                  protocol::ServerHost& host, Instant now) -> Status {
    Cluster& cluster = host.cluster();
    const auto held = cluster.state().variable("default", "leader");
    if (verb == "lock") {
      const std::string nonce = fmt::format("{:012}", cluster.state().counters().index);
      if (!TRY(cluster::acquire_lock(cluster, {"default", "leader"}, lock, nonce, now)))
        return invalid("another has the lock");
    } else if (held == nullptr) {
      return invalid("no variable");
    } else if (verb == "renew") {
      TRY(cluster::renew_lock(cluster, *held, lock.id, now));
    } else if (!TRY(cluster::release_lock(cluster, *held, lock.id, now))) {
      return invalid("another has the lock");
    }
    witness.note_lock(verb == "lock" ? *cluster.state().variable("default", "leader") : *held,
                      verb == "unlock");
    return {};
  });
  return {};
}

Status force(const Line& line) {
  return about_job(line, [&witness = line.world.witness](Cluster& cluster, const model::JobKey& key,
                                                         Instant now) {
    return cluster::force_launch(cluster, key, now).map([&](const cluster::Launch& launch) {
      witness.job(key.id).forced.insert(launch.job);
      return launch.receipt;
    });
  });
}

Status dispatch(const Line& line) {
  return about_job(line, [token = line.head().text("token")](
                             Cluster& cluster, const model::JobKey& key, Instant now) {
    return cluster::dispatch_job(cluster, key, {.token = token}, now)
        .map([](const cluster::Launch& launch) { return launch.receipt; });
  });
}

Status stop_alloc(const Line& line) {
  return about_job(
      line,
      [head = line.head(), &witness = line.world.witness](Cluster& cluster, const model::JobKey&,
                                                          Instant now) -> Result<cluster::Receipt> {
        const auto alloc = alloc_named(head, cluster.state());
        if (alloc == nullptr) return invalid("no allocation");
        witness.alloc(alloc->id).stop_asked = true;
        if (head.has("now")) witness.alloc(alloc->id).hurried = true;
        return cluster::stop_alloc(cluster, alloc->id, urgency_of(head), now);
      });
}

Status restart(const Line& line) {
  World& world = line.world;
  world.server().request([head = line.head(), &world](protocol::ServerHost& host,
                                                      Instant) -> Status {
    const auto alloc = alloc_named(head, host.cluster().state());
    if (alloc == nullptr) return invalid("no allocation");
    const NodeAgent& agent = world.nodes.at(host.cluster().state().node(alloc->node)->node.name);
    if (!agent.is_awake() || !host.session_of(alloc->node))
      return invalid("the node is not connected");
    world.witness.alloc(alloc->id).restart_asked = true;
    Status status = agent.host()->storable();
    if (status)
      agent.host()->change([&](node::Runner& runner, Now now) {
        status = runner.restart(
            alloc->id, {head.text("task"), head.has("all"), head.has("within_budget")}, now);
      });
    return status;
  });
  return {};
}

Status about_node(const Line& line,
                  std::function<Status(protocol::ServerHost&, Uuid, Instant)> act) {
  const NodeAgent* agent = lookup(line.world.nodes, line.head().word(1));
  if (agent == nullptr) return invalid("there is no node {}", quote(line.head().word(1)));
  line.world.server().request(
      [id = agent->id(), act = std::move(act)](protocol::ServerHost& host, Instant now) {
        return act(host, id, now);
      });
  return {};
}

Status purge(const Line& line) {
  TRY(about_node(line, [&witness = line.world.witness, name = line.head().word(1)](
                           protocol::ServerHost& host, Uuid id, Instant) {
    witness.node(name).purge_asked = true;
    return host.purge_node(id);
  }));
  return {};
}

template <bool Eligible>
Status set_eligibility(const Line& line) {
  return about_node(line, [](protocol::ServerHost& host, Uuid id, Instant now) {
    return cluster::set_eligibility(host.cluster(), id, Eligible, now);
  });
}

Status taint(const Line& line) {
  const std::string text = taint_key(line.head().word(2));
  std::vector<model::Taint> add;
  Strings remove;
  if (text.ends_with('-')) {
    remove.push_back(text.substr(0, text.size() - 1));
  } else {
    add.push_back(TRY(model::parse_taint(text)));
  }
  return about_node(line, [add, remove](protocol::ServerHost& host, Uuid id, Instant now) {
    return cluster::change_taints(host.cluster(), id, add, remove, now);
  });
}

Status drain(const Line& line) {
  cluster::DrainSpec spec{.ignore_system_jobs = line.head().has("ignore_system"),
                          .force = line.head().has("force")};
  TRY(line.head().read("deadline", spec.deadline));
  TRY(about_node(line, [spec](protocol::ServerHost& host, Uuid id, Instant now) {
    return cluster::drain_node(host.cluster(), id, spec, now);
  }));
  if (spec.deadline > 0s)
    line.world.witness.node(line.head().word(1)).deadline_asked_at = line.world.stage.now();
  return {};
}

Status undrain(const Line& line) {
  return about_node(line, [](protocol::ServerHost& host, Uuid id, Instant now) {
    return cluster::cancel_drain(host.cluster(), id, true, {}, now);
  });
}

Status rebalance(const Line& line) {
  return about_job(line, [](Cluster& cluster, const model::JobKey& key, Instant now) {
    return cluster::rebalance_job(cluster, key, now).map([](std::size_t) {
      return cluster::Receipt{};
    });
  });
}

Status configure(const Line& line) {
  const bool all = line.head().has("preempts");
  const model::SchedulerConfig config{line.head().has("spreads") ? "spread" : "binpack",
                                      {true, all, all, all}};
  line.world.server().request([config](protocol::ServerHost& host, Instant now) {
    return cluster::configure_scheduler(host.cluster(), config, now);
  });
  return {};
}

Status collect(const Line& line) {
  line.world.server().request([](protocol::ServerHost& host, Instant) {
    cluster::collect_garbage(host.cluster());
    return Status();
  });
  return {};
}

}  // namespace

Verbs request_verbs() {
  return {{"run", run},
          {"stop", stop},
          {"revert", revert},
          {"scale", scale},
          {"retry", retry},
          {"promote", steer},
          {"pause", steer},
          {"resume", steer},
          {"fail", steer},
          {"var", set_variable},
          {"lock", use_lock},
          {"renew", use_lock},
          {"unlock", use_lock},
          {"force", force},
          {"dispatch", dispatch},
          {"stop-alloc", stop_alloc},
          {"restart", restart},
          {"purge", purge},
          {"eligible", set_eligibility<true>},
          {"ineligible", set_eligibility<false>},
          {"scheduler", configure},
          {"gc", collect},
          {"taint", taint},
          {"drain", drain},
          {"undrain", undrain},
          {"rebalance", rebalance}};
}

}  // namespace drover::sim
