// Carries the core's calls for credentials to servers and to Vault.

#include "agent/client/client.h"
#include "core/node/credentials/vault_api.h"
#include "io/os/log.h"

namespace drover::client {

void Client::ask_identity(const node::AskIdentity& call) {
  const node::Holder& holder = call.id.holder;
  const Json body{{"AllocID", holder.alloc.text()}, {"Task", holder.task}, {"Name", call.name}};
  const std::string path = fmt::format("/v1/node/{}/task-identity", node().id.text());
  ask_server({"PUT", path, {.path = path}, {}, to_text(body)},
             net::on_answer([this, id = call.id](const net::Response& answer) {
               const std::string text =
                   answer.status == 200 ? text_at(parse_json(answer.body).value_or(Json()), "JWT")
                                        : answer.body;
               // An answer may come at once, or while a connection is being closed.
               loop_.post([this, id, reply = node::Reply{answer.status, text}] {
                 host().hear(id, reply);
               });
             }));
}

void Client::call_vault(const node::CallVault& call) {
  vaults_.call(call, [this, id = call.id,
                      revokes = call.path.ends_with("/revoke-self")](const node::Reply& reply) {
    if (revokes && node::is_refusal(reply) && !node::says_token_has_ended(reply))
      log::warn(
          "the Vault token of task {} of allocation {} is left to expire, with its leases: {}",
          quote(id.holder.task), id.holder.alloc.short_text(), node::describe_failure(reply));
    host().hear(id, reply);
  });
}

// no-leftovers: what is not revoked within `patience` is left to the next agent, or to its TTL.
void Client::await_revocations(Duration patience, const net::Callback& done) {
  static constexpr Duration kBetweenLooks = 20ms;
  if (patience <= 0s || !runner().keeper().has_tokens_to_revoke()) {
    done();
    return;
  }
  loop_.after(kBetweenLooks,
              [this, patience, done] { await_revocations(patience - kBetweenLooks, done); });
}

}  // namespace drover::client
