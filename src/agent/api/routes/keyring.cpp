// Routes for root keys, and for the identities that they sign.

#include "agent/api/types/keyring.h"

#include "agent/api/call.h"
#include "agent/api/routes/routes.h"
#include "core/cluster/access/identities.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

Status with_key(Call& call, const std::function<Status(Call&, const RootKey&)>& then) {
  call.server().signer().with_active_key(
      [self = call.shared_from_this(), then](const Result<Ref<RootKey>>& key) {
        const Status status =
            self->health().and_then([&] { return key; }).and_then([&](const Ref<RootKey>& active) {
              return then(*self, *active);
            });
        if (!status) self->reply_if_healthy(Failure(status.error()));
      });
  return {};
}

types::RootKey key_view(const State& state, const RootKey& key) {
  const Instant now = os::wall_time();
  const char* standing = key.publish_at > now ? "prepublished" : "inactive";
  if (key.public_key.empty()) standing = "removed";
  if (state.active_key(now).get() == &key) standing = "active";
  return {key.id.text(),
          "aes256-gcm",
          standing,
          key.stamps.create_time,
          key.publish_at.value_or(Instant{}),
          key.stamps.create_index,
          key.stamps.modify_index};
}

Status list_keys(Call& call) {
  return with_key(call, [](Call& self, const RootKey&) {
    return self.query(Topic::kKeys, [&self](JsonWriter& out) {
      out.array(self.state().root_keys(),
                [&](const Ref<RootKey>& key) { write_json(out, key_view(self.state(), *key)); });
      return Status();
    });
  });
}

Status rotate_keys(Call& call) {
  const std::string algorithm = call.parameter("algo", "aes256-gcm");
  if (algorithm != "aes256-gcm")
    return invalid("the algorithm {} is not supported", quote(algorithm));
  Rotation rotation{.reseals = TRY(call.flag("full", call.request().url.query.contains("full")))};
  if (const std::int64_t time = TRY(call.number("publish_time")); time != 0)
    rotation.publish_at = Instant(Duration(time));
  call.server().signer().rotate(rotation, [self = call.shared_from_this()](
                                              const Result<Ref<RootKey>>& made) {
    self->reply_if_healthy(
        self->health().and_then([&] { return made; }).map([&](const Ref<RootKey>& key) {
          self->note_object(key->id.text());
          return json_text(types::Rotated{key_view(self->state(), *key), key->stamps.create_index});
        }));
  });
  return {};
}

Status delete_key(Call& call) {
  TRY(remove_key(call.cluster(), TRY(call.subject_id()), TRY(call.flag("force")), os::wall_time()));
  call.reply_durably("null");
  return {};
}

Status publish_keys(Call& call) {
  return with_key(call, [](Call& self, const RootKey&) {
    JsonArray keys;
    for (const Ref<RootKey>& key : self.state().root_keys()) {
      const Result<Json> parts = parse_json(key->public_key);
      if (!parts) continue;
      keys.push_back({{"use", "sig"},
                      {"kty", "RSA"},
                      {"kid", key->id.text()},
                      {"alg", "RS256"},
                      {"n", at(*parts, "n")},
                      {"e", at(*parts, "e")}});
    }
    self.set_header("Cache-Control", "max-age=10");  // A key may take over at any moment.
    self.reply_durably(to_text(JsonObject{{"keys", std::move(keys)}}));
    return Status();
  });
}

Status describe_issuer(Call& call) {
  const std::string& issuer = call.server().config().oidc_issuer;
  if (issuer.empty()) return not_found("OIDC Discovery endpoint disabled: set server.oidc_issuer");
  call.reply(to_text({{"issuer", issuer},
                      {"jwks_uri", fmt::format("{}/.well-known/jwks.json", trim(issuer, "/"))},
                      {"id_token_signing_alg_values_supported", JsonArray{"RS256"}},
                      {"response_types_supported", JsonArray{"code"}},
                      {"subject_types_supported", JsonArray{"public"}}}));
  return {};
}

// Not even a management token gets one, and neither does anybody if there are no ACLs.
Status sign_identity(Call& call) {
  if (!is_about_itself(call)) return denied();
  const Json body = TRY(call.body());
  const IdentityRequest request{call.sender().node,
                                Uuid::parse(text_at(body, "AllocID")).value_or(Uuid{}),
                                text_at(body, "Task"),
                                text_at(body, "Name"),
                                {os::random_seed(), os::random_seed()}};
  return with_key(call, [request](Call& self, const RootKey& key) -> Status {
    JsonObject claims =
        TRY(claims_for(self.state(), self.server().config(), request, os::wall_time()));
    return self.server().signer().sign(
        key, std::move(claims), [kept = self.shared_from_this()](const std::string& token) {
          kept->reply_if_healthy(to_text(JsonObject{{"JWT", token}}));
        });
  });
}

}  // namespace

Routes keyring_routes() {
  using namespace needs;
  using enum Verb;
  return {
      {kRead, "/v1/operator/keyring/keys", list_keys, of_operator("keyring-read"), Target::kLeader},
      {kWrite, "/v1/operator/keyring/rotate", rotate_keys, of_operator("keyring-rotate")},
      {kDelete, "/v1/operator/keyring/key/*", delete_key, of_operator("keyring-delete")},
      {kQuestion, "/v1/node/*/task-identity", sign_identity, kManagement.or_else(is_about_itself)},
      {kRead, "/.well-known/jwks.json", publish_keys, kNothing, Target::kLeader},
      {kRead, "/.well-known/openid-configuration", describe_issuer, kNothing, Target::kAnyServer}};
}

}  // namespace drover::api
