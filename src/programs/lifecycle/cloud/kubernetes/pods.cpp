#include "programs/lifecycle/cloud/kubernetes/pods.h"

#include "core/hooks/pods.h"
#include "programs/cloud/clock.h"

namespace drover::cloud::kubernetes {
namespace {

using Kind = hooks::Move::Kind;

struct Tenant {
  std::string namespace_name;
  std::string name;
  std::string uid;
  hooks::Pod pod;
};

bool is_left_alone(const Json& pod) {
  const Json& metadata = at(pod, "metadata");
  const std::string phase = text_at(at(pod, "status"), "phase");
  return phase == "Succeeded" || phase == "Failed" ||
         fields_at(metadata, "annotations").contains("kubernetes.io/config.mirror") ||
         std::ranges::any_of(items_at(metadata, "ownerReferences"), [](const Json& owner) {
           return flag_at(owner, "controller") && text_at(owner, "kind") == "DaemonSet";
         });
}

bool tolerates_cordon(const Json& pod) {
  return std::ranges::any_of(items_at(at(pod, "spec"), "tolerations"), [](const Json& each) {
    const std::string key = text_at(each, "key");
    const std::string effect = text_at(each, "effect");
    return (key.empty() || key == "node.kubernetes.io/unschedulable") &&
           (effect.empty() || effect == "NoSchedule");
  });
}

Duration grace_at(const Json& object, std::string_view key) {
  constexpr std::int64_t kLongest = 1'000'000'000;  // Any longer would overflow.
  return at(object, key).is_null()
             ? 30s
             : std::clamp<std::int64_t>(integer_at(object, key), 0, kLongest) * 1s;
}

Tenant tenant_of(const Json& pod) {
  const Json& metadata = at(pod, "metadata");
  const Duration to_steady = now().steady - now().wall;
  Tenant tenant{
      text_at(metadata, "namespace"),
      text_at(metadata, "name"),
      text_at(metadata, "uid"),
      {.grace = grace_at(at(pod, "spec"), "terminationGracePeriodSeconds"),
       .tolerates_cordon = tolerates_cordon(pod),
       .created_at =
           parse_instant(text_at(metadata, "creationTimestamp")).value_or(Instant{}) + to_steady}};
  // A pod's deletionTimestamp is the end of its grace period.
  if (const std::optional<Instant> end = parse_instant(text_at(metadata, "deletionTimestamp"))) {
    tenant.pod.grace = grace_at(metadata, "deletionGracePeriodSeconds");
    tenant.pod.told_at = *end - tenant.pod.grace + to_steady;
  }
  return tenant;
}

Result<net::Response> make_move(Api& api, const Tenant& tenant, const hooks::Move& move) {
  const std::string path =
      fmt::format("namespaces/{}/pods/{}", net::percent_encode(tenant.namespace_name),
                  net::percent_encode(tenant.name));
  // A pod of the same name may by now run elsewhere.
  JsonObject options{{"preconditions", JsonObject{{"uid", tenant.uid}}}};
  if (move.grace < tenant.pod.grace) options["gracePeriodSeconds"] = move.grace.count();
  if (move.kind == Kind::kDelete) return api.request("DELETE", path, options);
  return api.request("POST", path + "/eviction",
                     JsonObject{{"apiVersion", "policy/v1"},
                                {"kind", "Eviction"},
                                {"metadata", JsonObject{{"name", tenant.name},
                                                        {"namespace", tenant.namespace_name}}},
                                {"deleteOptions", options}});
}

// Whether the response refuses to evict this particular pod, which the drain's own timeout covers.
// Overload is also a 429, but has a Retry-After header.
bool is_refusal(const net::Response& response) {
  // From budgets, webhooks and admission policies, whose status may be 403 or 500.
  const std::string body = ascii_lower(response.body);
  for (const char* words :
       {"disruptionbudget", "namespaceterminating", "denied the request", "denied request"}) {
    if (contains(body, words)) return true;
  }
  if (response.status == 429) return !response.headers.contains("retry-after");
  return response.status == 400 || response.status == 422;
}

}  // namespace

Status move_pods(Api& api, const hooks::NodeRequest& request, hooks::NodeStatus& seen) {
  std::vector<Tenant> tenants;
  TRY(api.list("pods", "PodList", "spec.nodeName=" + seen.node, [&](const Json& pod) {
    Tenant tenant = tenant_of(pod);
    if (!is_left_alone(pod) && must_leave(tenant.pod, request))
      tenants.push_back(std::move(tenant));
  }));
  seen.work = static_cast<int>(tenants.size());
  seen.is_overdue = std::ranges::all_of(
      tenants, [](const Tenant& each) { return is_overdue(each.pod, now().steady); });
  Status status;  // One pod's error must not keep the rest from leaving.
  for (const Tenant& tenant : tenants) {
    const hooks::Move move = move_for(tenant.pod, request, now().steady);
    if (move.kind == Kind::kWait) continue;
    const net::Response response = TRY(make_move(api, tenant, move));
    if (response.status / 100 == 2 || response.status == 404 || response.status == 409) continue;
    const Failure error =
        error_of(fmt::format("pod {}/{}", tenant.namespace_name, tenant.name), response);
    if (!is_refusal(response)) {
      status = error;
    } else if (seen.obstacle.empty()) {
      seen.obstacle = error.value().message;
    }
  }
  return status;
}

}  // namespace drover::cloud::kubernetes
