// Routes for namespaces and node pools.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "base/reflect.h"
#include "core/cluster/settings/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

template <ScopeKind Kind>
Result<Ref<Scope>> scope_named(const Call& call) {
  if (Ref<Scope> scope = call.state().scope(Kind, call.subject())) return scope;
  return not_found("{} not found", Kind == ScopeKind::kNamespace ? "Namespace" : "node pool");
}

bool is_visible(const Call& call, ScopeKind kind, const std::string& name) {
  return kind == ScopeKind::kNamespace
             ? call.access().allows_anything(model::Domain::kNamespace, name)
             : call.access().allows(model::Domain::kNodePool, name, "read");
}

bool has_part_in_namespace(const Call& call) {
  return is_visible(call, ScopeKind::kNamespace, call.subject());
}

template <ScopeKind Kind>
Status list_scopes(Call& call) {
  return call.query(Topic::kScopes, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<Scope>& scope : call.state().scopes(Kind)) {
      if (scope->name.starts_with(call.parameter("prefix")) && is_visible(call, Kind, scope->name))
        entries.push_back(
            {scope->name, [scope](JsonWriter& to) { write_json(to, scope_view(*scope)); }});
    }
    return write_page(call, std::move(entries), out);
  });
}

template <ScopeKind Kind>
Status read_scope(Call& call) {
  return call.query(Topic::kScopes, [&call](JsonWriter& out) -> Status {
    write_json(out, scope_view(*TRY(scope_named<Kind>(call))));
    return {};
  });
}

// Nomad's command line sends these as objects of empty values when they are not set.
bool asks_for_something(const Json& value) {
  if (!value.is_object()) return !is_zero(value);
  return std::ranges::any_of(value.get_object(),
                             [](const auto& field) { return asks_for_something(field.value()); });
}

template <ScopeKind Kind>
Status put_scope(Call& call) {
  const Json body = TRY(call.body());
  for (const char* key : {"Quota", "Capabilities", "NodePoolConfiguration", "VaultConfiguration",
                          "ConsulConfiguration", "SchedulerConfiguration", "NodeIdentityTTL"}) {
    if (asks_for_something(at(body, key))) return invalid("{} is not supported", key);
  }
  Scope scope{
      .kind = Kind, .name = text_at(body, "Name"), .description = text_at(body, "Description")};
  if (const Status meta = reflect::read<reflect::Keys::kNomad>(at(body, "Meta"), scope.meta); !meta)
    return reflect::under("Meta", meta.error());
  if (!call.subject().empty() && call.subject() != scope.name)
    return invalid("the name in the body does not match the one in the path");
  call.note_object(scope.name);
  if (Kind == ScopeKind::kNodePool &&
      !call.access().allows(model::Domain::kNodePool, scope.name, "write"))
    return denied();
  TRY(cluster::put_scope(call.cluster(), std::move(scope), os::wall_time()));
  call.reply_durably("null");
  return {};
}

template <ScopeKind Kind>
Status delete_scope(Call& call) {
  TRY(cluster::delete_scope(call.cluster(), Kind, call.subject(), os::wall_time()));
  call.reply_durably("null");
  return {};
}

Status list_pool_nodes(Call& call) {
  return list_nodes_where(
      call, [pool = TRY(scope_named<ScopeKind::kNodePool>(call))](const model::Node& node) {
        return pool->name == "all" || pool->name == node.node_pool;
      });
}

Status list_pool_jobs(Call& call) {
  return list_jobs_where(call, [pool = TRY(scope_named<ScopeKind::kNodePool>(call))](
                                   const model::Job& job) { return pool->name == job.node_pool; });
}

}  // namespace

Routes scope_routes() {
  using namespace needs;
  using enum Verb;
  using enum ScopeKind;
  return {{kRead, "/v1/namespaces", list_scopes<kNamespace>, kSelf},
          {kRead, "/v1/namespace/*", read_scope<kNamespace>, kSelf.and_also(has_part_in_namespace)},
          {kWrite, "/v1/namespace", put_scope<kNamespace>, kManagement},
          {kWrite, "/v1/namespace/*", put_scope<kNamespace>, kManagement},
          {kDelete, "/v1/namespace/*", delete_scope<kNamespace>, kManagement},
          {kRead, "/v1/node/pools", list_scopes<kNodePool>, kSelf},
          {kWrite, "/v1/node/pools", put_scope<kNodePool>, of_some_pool("write")},
          {kRead, "/v1/node/pool/*", read_scope<kNodePool>, of_pool("read")},
          {kWrite, "/v1/node/pool/*", put_scope<kNodePool>, of_pool("write")},
          {kDelete, "/v1/node/pool/*", delete_scope<kNodePool>, of_pool("delete")},
          {kRead, "/v1/node/pool/*/nodes", list_pool_nodes,
           of_pool("read").and_also([](const Call& call) { return call.may_read_nodes(); })},
          {kRead, "/v1/node/pool/*/jobs", list_pool_jobs, of_pool("read")}};
}

}  // namespace drover::api
