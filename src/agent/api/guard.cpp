// Who is asking, and whether they may.

#include "agent/api/routes/routes.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using model::Domain;
using Kind = Permission::Kind;

// 0 if there is no such record.
model::Serial job_of_record(const Call& call, Kind kind) {
  const Uuid id = call.subject_id().value_or(Uuid{});
  if (kind == Kind::kOfAlloc) {
    const auto alloc = call.state().alloc(id);
    return alloc == nullptr ? 0 : alloc->slot.job;
  }
  if (kind == Kind::kOfEval) {
    const auto eval = call.state().eval(id);
    return eval == nullptr ? 0 : eval->job;
  }
  const auto deployment = call.state().deployment(id);
  return deployment == nullptr ? 0 : deployment->job;
}

Status require(bool is_allowed) { return is_allowed ? Status() : denied(); }

Status check_asked(const Call& call, const Permission& need) {
  const std::string name = call.namespace_name();
  if (need.domain == Domain::kNamespace && name == "*")
    return require(call.route().verb == Verb::kRead &&
                   call.access().allows_somewhere(need.domain, need.capability));
  std::string subject = need.domain == Domain::kNamespace ? name : call.subject();
  if (need.domain == Domain::kVariables) subject = model::variable_subject(name, subject);
  return require(call.access().allows(need.domain, subject, need.capability));
}

Status check(const Call& call, const Permission& need) {
  if (need.kind == Kind::kSelf) return {};
  if (need.kind == Kind::kManagement) return denied();
  if (need.kind == Kind::kAsked) return check_asked(call, need);
  TRY(require(call.access().allows_somewhere(need.domain, need.capability)));
  if (need.kind == Kind::kSomewhere) return {};
  if (const model::Serial job = job_of_record(call, need.kind); job != 0)
    return require(call.may(need.capability, call.state().job(job)->key.namespace_));
  // A node may still have the files of a collected allocation, whose namespace is no longer known.
  if (call.route().is_for_a_node())
    return not_found("Unknown allocation {}", quote(call.subject()));
  return {};
}

}  // namespace

Failure denied() { return fail(Error::Code::kForbidden, "Permission denied"); }

bool Agent::has_acls() const {
  return server != nullptr ? server->has_acls()
                           : acl.enabled || client->runner().membership().has_acls;
}

std::string secret_in(const net::Request& request) {
  constexpr std::string_view kScheme = "bearer ";
  if (const std::string* token = lookup(request.headers, "x-nomad-token")) return *token;
  // Sec-WebSocket-Protocol is the only header that a browser lets a page set on a WebSocket.
  if (const std::string* offers = lookup(request.headers, "sec-websocket-protocol")) {
    constexpr std::string_view kMark = "bearer.";
    for (const std::string& offer : split(*offers, ",")) {
      if (trim(offer).starts_with(kMark)) return std::string(trim(offer).substr(kMark.size()));
    }
  }
  const std::string* header = lookup(request.headers, "authorization");
  if (header == nullptr || !ascii_lower(*header).starts_with(kScheme)) return "";
  return std::string(trim(header->substr(kScheme.size())));
}

Status Call::authorize() {
  const Permission& need = route_.need;
  if (is_from_task() || (agent_.has_acls() && need.kind != Kind::kNothing))
    credential_ = TRY(cluster::credential_for(state(), secret_in(request_), os::wall_time()));
  if (need.kind == Kind::kNothing) return {};
  if (!agent_.has_acls()) {
    if (request_.headers.contains(kGuardedHeader))
      return fail(Error::Code::kForbidden,
                  "Permission denied: this agent has ACLs enabled, and its servers have not");
    credential_.access = model::Access::to_everything();
    return {};
  }
  if (access().is_management() || (need.instead != nullptr && need.instead(*this))) return {};
  TRY(check(*this, need));
  return require(need.also == nullptr || need.also(*this));
}

bool Call::is_from_task() const { return request_.headers.contains(kTaskHeader); }

bool Call::may(std::string_view capability, std::string_view namespace_name) const {
  return access().allows(Domain::kNamespace, namespace_name, capability);
}

bool Call::lists(std::string_view name, std::string_view capability) const {
  const std::string asked = namespace_name();
  return (asked == "*" || asked == name) && may(capability, name);
}

bool Call::is_nodes_own() const {
  return sender_.node && request_.headers.contains(client::kOwnRequestHeader);
}

bool is_workload(const Call& call) { return call.credential().workload.has_value(); }

bool is_about_itself(const Call& call) {
  return call.is_nodes_own() && call.subject() == call.sender().node.text();
}

Status check_volumes(const Call& call, const model::Job& job) {
  for (const model::Group& group : job.task_groups) {
    for (const auto& [name, volume] : group.volumes) {
      const char* mount = volume.is_for_reading() ? "mount-readonly" : "mount-readwrite";
      if (volume.type == "host" && !call.access().allows(Domain::kHostVolume, volume.source, mount))
        return fail(Error::Code::kForbidden, "Permission denied: the host volume {} needs {}",
                    quote(volume.source), mount);
    }
  }
  return {};
}

namespace {

const char* capability_for(const std::string& volume, const model::Group& group) {
  return model::is_written_to(volume, group) ? "mount-readwrite" : "mount-readonly";
}

bool has_host_path(const model::Job& job) {
  return std::ranges::any_of(job.task_groups, [](const model::Group& group) {
    return std::ranges::any_of(
        group.volumes, [](const auto& each) { return each.second.type == model::kHostPath; });
  });
}

}  // namespace

Status confine_host_paths(const Call& call, model::Job& job, bool is_trial) {
  if (call.access().is_management() || !has_host_path(job)) return {};
  const cluster::Sites& sites = call.state().sites();
  // Nodes of one feasibility class offer the same volumes.
  std::map<std::size_t, const model::HostVolumes*> offers;
  for (cluster::Row row = 0; row < sites.size(); ++row)
    offers[sites[row].feasibility_class] = &sites[row].node().host_volumes;
  for (model::Group& group : job.task_groups.edit()) {
    for (auto& [name, volume] : group.volumes) {
      const char* mount = capability_for(name, group);
      if (volume.type != model::kHostPath ||
          call.access().allows_everywhere(Domain::kHostVolume, mount))
        continue;
      const auto is_allowed = [&](const std::string& each) {
        return call.access().allows(Domain::kHostVolume, each, mount);
      };
      std::set<std::string> permitted;
      std::ranges::copy_if(call.access().subjects_named(Domain::kHostVolume),
                           std::inserter(permitted, permitted.end()), is_allowed);
      for (const auto& [node_class, offered] : offers) {
        for (const std::string& reached : model::volumes_reached_by(volume.source, *offered)) {
          if (is_allowed(reached)) {
            permitted.insert(reached);
          } else if (!is_trial) {
            return fail(
                Error::Code::kForbidden,
                "Permission denied: the hostPath {} reaches the host volume {}, which needs {}",
                quote(volume.source), quote(reached), mount);
          }
        }
      }
      volume.permitted_volumes.emplace(permitted.begin(), permitted.end());
    }
  }
  return {};
}

}  // namespace drover::api
