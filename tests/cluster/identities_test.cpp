#include "core/cluster/access/identities.h"

#include <gmock/gmock.h>

#include "base/jwt.h"
#include "core/cluster/keyring/keys.h"
#include "programs/sim/script/script.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

class Identities : public ::testing::Test {
 protected:
  void SetUp() override {
    play({"agent", "node n2 class=b", "run web class=b : app vault", "advance 1s"});
  }

  void play(const Strings& script) {
    for (const std::string& line : script) ASSERT_TRUE(sim::perform(world, line)) << line;
  }
  cluster::Cluster& cluster() { return world.server().host()->cluster(); }
  [[nodiscard]] Instant now() const { return world.server().wall_time(); }

  Result<JsonObject> claims_for(const std::string& node,
                                const std::string& name = "vault_default") {
    const Uuid alloc = sim::alloc_named(sim::Clause("- web"), cluster().state())->id;
    return cluster::claims_for(cluster().state(), world.servers.config,
                               {world.node(node).id(), alloc, "app", name, {}}, now());
  }
  Uuid rotate() {
    return cluster::rotate_key(
               cluster(), {std::string(Cipher::kKeySize, 'k'), key.private_jwk(), key.public_jwk()},
               {}, now())
        .value()
        ->id;
  }

  sim::World world;
  JwtKey key = JwtKey::generate_rsa();
};

TEST_F(Identities, GoOnlyToTheNodeOfALiveAllocation) {
  EXPECT_EQ(claims_for("n2").value()["sub"], "global:default:web:g:app:vault_default");
  EXPECT_THAT(error_of(claims_for("n1")), HasSubstr("no such live allocation on this node"));
  EXPECT_THAT(error_of(claims_for("n2", "default")), HasSubstr("has no identity"));
  play({"stop web", "advance 1s"});
  EXPECT_THAT(error_of(claims_for("n2")), HasSubstr("no such live allocation on this node"));
}

TEST_F(Identities, CountOnlyIfTheKeyringHasSignedThemAndTheyLast) {
  const std::string id = rotate().text();
  const JsonObject claims = claims_for("n2").value();
  const auto verdict = [&](const JwtKey& signer, const std::string& key_id, Duration later) {
    return error_of(
        cluster::bearer_of(cluster().state(), signer.sign(key_id, claims), now() + later));
  };
  EXPECT_EQ(verdict(key, id, 59min), "no error");
  EXPECT_THAT(verdict(key, id, 61min), HasSubstr("expired"));
  EXPECT_THAT(verdict(key, Uuid{1, 1}.text(), 0s), HasSubstr("not in the keyring"));
  EXPECT_THAT(verdict(JwtKey::generate_rsa(), id, 0s), HasSubstr("signature"));
}

TEST_F(Identities, KeepAnOldKeyFromCollection) {
  const Uuid old = rotate();
  const Uuid next = rotate();
  const auto is_kept = [&](Uuid id) {
    cluster().begin_step(now() + 24h * 31);
    cluster::collect_keys(cluster());
    return cluster().state().root_key(id) != nullptr;
  };
  EXPECT_TRUE(is_kept(old));
  play({"stop web", "advance 1s"});
  EXPECT_FALSE(is_kept(old));
  EXPECT_TRUE(is_kept(next));
}

}  // namespace
}  // namespace drover::testing
