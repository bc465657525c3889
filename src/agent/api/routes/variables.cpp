// Routes for variables.

#include "agent/api/types/variables.h"

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "base/reflect.h"
#include "core/cluster/variables/locks.h"
#include "core/cluster/variables/requests.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

types::Variable variable_view(const SealedVariable& sealed, const StringMap& items,
                              bool shows_lock) {
  types::Variable view{sealed.namespace_, sealed.path};
  if (!items.empty()) view.Items = items;
  if (sealed.lock && shows_lock)
    view.Lock = types::VariableLock{sealed.lock->id, format_duration(sealed.lock->ttl),
                                    format_duration(sealed.lock->delay)};
  return stamped(sealed.stamps, std::move(view));
}

Result<StringMap> items_in(const Call& call, const SealedVariable& sealed) {
  return TRY(unseal(call.state(), sealed, call.server().config().cipher)).items;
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
        entries.push_back({name + "." + each->path, [each, &call](JsonWriter& to) {
                             write_json(to,
                                        variable_view(*each, {}, call.access().is_management()));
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
        write_json(out, variable_view(*sealed, TRY(items_in(call, *sealed)),
                                      call.access().is_management()));
        return {};
      });
}

Result<std::optional<Index>> check_index_of(const Call& call) {
  if (call.namespace_name() == "*") return invalid("give the variable's namespace, not *");
  if (call.parameter("cas").empty()) return std::nullopt;
  return static_cast<Index>(TRY(call.number("cas")));
}

// A variable that does not exist, or that another has locked, is returned with an index of 0.
Status reply_with_conflict(Call& call, bool is_about_index) {
  const Ref<SealedVariable> sealed = sealed_of(call);
  types::Variable view{call.namespace_name(), call.subject()};
  if (sealed != nullptr && (is_about_index || !sealed->lock))
    view = variable_view(*sealed,
                         may(call, "read", *sealed) ? TRY(items_in(call, *sealed)) : StringMap{},
                         call.access().is_management());
  call.reply_durably(json_text(view), 409);
  return {};
}

bool has_other_index(const Call& call, std::optional<Index> check_index) {
  return check_index && sealed_of(call) != nullptr &&
         sealed_of(call)->stamps.modify_index != check_index;
}

// The caller is its holder, if it has a lock.
Status reply_with_variable(Call& call, const StringMap& items) {
  call.reply_durably(json_text(variable_view(*sealed_of(call), items, true)));
  return {};
}

Result<VariableLock> lock_in(const Json& body) {
  const auto time_at = [&](std::string_view key) -> Result<Duration> {
    const Json& value = at(at(body, "Lock"), key);
    const std::optional<Duration> time = value.is_number()
                                             ? Duration(integer_at(at(body, "Lock"), key))
                                             : parse_duration(to_display_text(value));
    if (!time && !is_empty(value)) return invalid(R"({} must be a duration, as in "15s")", key);
    return time.value_or(0s) == 0s ? 15s : *time;
  };
  return VariableLock{text_at(at(body, "Lock"), "ID"), TRY(time_at("TTL")),
                      TRY(time_at("LockDelay"))};
}

// Empty for a plain write.
Result<std::string> lock_operation(const Call& call) {
  Strings named{"lock-acquire", "lock-renew", "lock-release"};
  std::erase_if(named, [&](const std::string& name) { return call.parameters(name).empty(); });
  if (named.size() > 1) return invalid("multiple lock operations");
  if (!named.empty() && !call.parameter("cas").empty())
    return invalid("CAS can't be used with lock operations");
  return join(named, "");
}

Status use_held_lock(Call& call, const std::string& id, bool renews) {
  const Ref<SealedVariable> sealed = sealed_of(call);
  if (id.empty()) return invalid("missing lock information");
  if (sealed == nullptr) return not_found("variable doesn't exist");
  if (renews) {
    TRY(renew_lock(call.cluster(), *sealed, id, os::wall_time()));
  } else if (!TRY(release_lock(call.cluster(), *sealed, id, os::wall_time()))) {
    return reply_with_conflict(call, false);
  }
  return reply_with_variable(call, {});
}

Status put_variable(Call& call) {
  const std::optional<Index> check_index = TRY(check_index_of(call));
  const std::string operation = TRY(lock_operation(call));
  const Json body =
      TRY(operation.empty() || !call.text().empty() ? call.body()
                                                    : invalid("a lock operation needs a body"));
  const VariableLock lock = TRY(lock_in(body));
  model::Variable variable{call.namespace_name(), call.subject()};
  if (const Status read = reflect::read<reflect::Keys::kNomad>(at(body, "Items"), variable.items);
      !read)
    return reflect::under("Items", read.error());
  if (operation == "lock-release" && !variable.items.empty())
    return invalid("lock release operation doesn't take variable items");
  if (operation == "lock-release" || operation == "lock-renew")
    return use_held_lock(call, lock.id, operation == "lock-renew");

  // A holder's write is a second acquisition.
  const bool locks = !operation.empty() || !at(body, "Lock").is_null();
  if (locks && operation.empty() && (sealed_of(call) == nullptr || !sealed_of(call)->lock))
    return invalid("variable should not contain lock definition");
  const std::string nonce = os::random_bytes(Cipher::kNonceSize);
  if (locks && has_other_index(call, check_index)) return reply_with_conflict(call, true);
  const bool is_put = TRY(
      locks ? acquire_lock(call.cluster(), variable, lock, nonce, os::wall_time())
            : cluster::put_variable(call.cluster(), variable, check_index, nonce, os::wall_time()));
  return is_put ? reply_with_variable(call, variable.items)
                : reply_with_conflict(call, has_other_index(call, check_index));
}

Status delete_variable(Call& call) {
  const std::optional<Index> check_index = TRY(check_index_of(call));
  if (!cluster::delete_variable(call.cluster(), call.namespace_name(), call.subject(), check_index,
                                os::wall_time()))
    return reply_with_conflict(call, has_other_index(call, check_index));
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
