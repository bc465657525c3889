// Routes for variables.

#include "agent/api/types/variables.h"

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "base/reflect.h"
#include "core/cluster/variables/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

types::Variable variable_view(const model::Variable& variable) {
  types::Variable view{variable.namespace_, variable.path};
  if (!variable.items.empty()) view.Items = variable.items;
  return stamped(variable.stamps, std::move(view));
}

bool may(const Call& call, std::string_view capability, const SealedVariable& variable) {
  return call.access().allows(model::Domain::kVariables,
                              model::variable_subject(variable.namespace_, variable.path),
                              capability);
}

Ref<SealedVariable> sealed_of(const Call& call) {
  return call.state().variable(call.namespace_name(), call.subject());
}

Status list_variables(Call& call) {
  return call.query(Topic::kVariables, [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const std::string& name : namespaces_asked_for(call)) {
      for (const Ref<SealedVariable>& each :
           call.state().variables(name, call.parameter("prefix"))) {
        if (!may(call, "list", *each)) continue;
        entries.push_back(
            {name + "." + each->path, [each](JsonWriter& to) {
               write_json(to, variable_view({each->namespace_, each->path, {}, each->stamps}));
             }});
      }
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_variable(Call& call) {
  return call.query(
      [&call] {
        const Ref<SealedVariable> sealed = sealed_of(call);
        return sealed == nullptr ? call.state().last_change(Topic::kVariables)
                                 : sealed->stamps.modify_index;
      },
      [&call](JsonWriter& out) -> Status {
        const Ref<SealedVariable> sealed = sealed_of(call);
        if (sealed == nullptr) return not_found("variable not found");
        write_json(out, variable_view(TRY(unseal(*sealed, call.server().config().cipher))));
        return {};
      });
}

Result<std::optional<Index>> check_index_of(const Call& call) {
  for (const char* verb : {"lock-acquire", "lock-renew", "lock-release"}) {
    if (!call.parameters(verb).empty()) return invalid("{} is not supported", verb);
  }
  if (call.namespace_name() == "*") return invalid("give the variable's namespace, not *");
  if (call.parameter("cas").empty()) return std::nullopt;
  return static_cast<Index>(TRY(call.number("cas")));
}

// A variable that does not exist is returned with an index of 0.
Status reply_with_variable(Call& call, int status) {
  const Ref<SealedVariable> sealed = sealed_of(call);
  model::Variable variable = sealed == nullptr
                                 ? model::Variable{call.namespace_name(), call.subject()}
                                 : TRY(unseal(*sealed, call.server().config().cipher));
  if (status == 409 && sealed != nullptr && !may(call, "read", *sealed)) variable.items.clear();
  call.reply_durably(json_text(variable_view(variable)), status);
  return {};
}

Status put_variable(Call& call) {
  const std::optional<Index> check_index = TRY(check_index_of(call));
  const Json body = TRY(call.body());
  if (!at(body, "Lock").is_null()) return invalid("Lock is not supported");
  model::Variable variable{call.namespace_name(), call.subject()};
  if (const Status read = reflect::read<reflect::Keys::kNomad>(at(body, "Items"), variable.items);
      !read)
    return reflect::under("Items", read.error());
  const bool is_put =
      TRY(cluster::put_variable(call.cluster(), variable, check_index,
                                os::random_bytes(Cipher::kNonceSize), os::wall_time()));
  return reply_with_variable(call, is_put ? 200 : 409);
}

Status delete_variable(Call& call) {
  if (!cluster::delete_variable(call.cluster(), call.namespace_name(), call.subject(),
                                TRY(check_index_of(call)), os::wall_time()))
    return reply_with_variable(call, 409);
  call.reply_durably("", 204);
  return {};
}

}  // namespace

Routes variable_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/vars", list_variables, kSelf},
          {kRead, "/v1/var/*", read_variable, of_variable("read")},
          {kWrite, "/v1/var/*", put_variable, of_variable("write")},
          {kDelete, "/v1/var/*", delete_variable, of_variable("destroy")}};
}

}  // namespace drover::api
