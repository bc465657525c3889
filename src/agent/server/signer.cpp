#include "agent/server/signer.h"

#include "agent/server/server.h"
#include "io/os/system.h"

namespace drover::server {

void Signer::with_active_key(OnKey then) {
  const Instant now = os::wall_time();
  const Key active = server_.state().active_key(now);
  const std::optional<cluster::Rotation> due =
      cluster::due_rotation(server_.state(), server_.config(), now);
  if (due && !std::exchange(is_rotating_, true)) {
    rotate(*due, [this](const Result<Key>& made) {
      is_rotating_ = false;
      for (const OnKey& each : std::exchange(waiting_, {})) each(made);
    });
  }
  if (active != nullptr) {
    then(active);
  } else {
    waiting_.push_back(std::move(then));
  }
}

void Signer::rotate(const cluster::Rotation& rotation, OnKey then) {
  worker_.run(
      [] {
        const JwtKey key = JwtKey::generate_rsa();
        return cluster::KeyMaterial{os::random_bytes(Cipher::kKeySize), key.private_jwk(),
                                    key.public_jwk()};
      },
      [this, rotation, then = std::move(then)](const cluster::KeyMaterial& material) {
        then(server_.health().and_then([&] {
          const Result<Key> made =
              cluster::rotate_key(server_.host().cluster(), material, rotation, os::wall_time());
          server_.host().when_durable([](bool) {});
          return made;
        }));
      });
}

Status Signer::sign(const cluster::RootKey& key, Json claims,
                    std::function<void(std::string)> then) {
  constexpr std::size_t kMostWaiting = 20'000;
  if (worker_.unfinished() >= kMostWaiting)
    return unavailable("too many identities are waiting to be signed");
  if (!opened_ || opened_->first != key.id) {
    const std::optional<std::string> text = cluster::signing_key_of(key, server_.config().cipher);
    if (!text) return unavailable("the server's key file does not open the root key");
    opened_ = {key.id, TRY(JwtKey::from_jwk(*text))};
  }
  worker_.run(
      [opened = *opened_, claims = std::move(claims)] {
        return opened.second.sign(opened.first.text(), claims);
      },
      std::move(then));
  return {};
}

}  // namespace drover::server
