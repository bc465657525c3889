// Walks the table of routes, on a real server with ACLs.

#include "agent/api/routes/routes.h"

#include <gmock/gmock.h>

#include "base/digest.h"
#include "core/cluster/variables/requests.h"
#include "formats/policy_file.h"
#include "io/os/system.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::UnorderedElementsAreArray;

const Strings kSigningIn{"PUT /v1/acl/login", "PUT /v1/acl/oidc/complete-auth",
                         "PUT /v1/acl/token/onetime/exchange"};
const Strings kOpenToAll{"GET /v1/agent/health",
                         "GET /v1/regions",
                         "GET /v1/status/leader",
                         "GET /v1/status/peers",
                         "PUT /v1/acl/bootstrap",
                         "GET /.well-known/jwks.json",
                         "GET /.well-known/openid-configuration",
                         "GET /v1/acl/auth-methods",
                         "PUT /v1/acl/oidc/auth-url",
                         kSigningIn[0],
                         kSigningIn[1],
                         kSigningIn[2],
                         "GET /",
                         "GET /ui",
                         "GET /ui/",
                         "GET /ui/*",
                         "GET /ui/assets/*"};
const Strings kFiltered{"GET /v1/acl/capabilities", "GET /v1/acl/policies", "GET /v1/acl/roles",
                        "GET /v1/namespaces",       "GET /v1/node/pools",   "GET /v1/vars"};
const Strings kOfAnyToken{"GET /v1/acl/policy/self", "GET /v1/acl/token/self",
                          "PUT /v1/acl/token/onetime"};

Strings operator+(Strings all, const Strings& more) {
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

server::Server::Settings settings_in(const TemporaryFolder& folder) {
  server::Server::Settings settings;
  settings.key_file = {folder / "key", true};
  settings.self.has_acls = true;
  return settings;
}

class Routes : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(server.start_alone(folder / "state.db"));
    ASSERT_TRUE(cluster::put_variable(cluster(), {"default", "secret", {{"a", "b"}}}, {},
                                      std::string(Cipher::kNonceSize, 'n'), os::wall_time()));
    ASSERT_TRUE(cluster::bootstrap_acls(cluster(), "digest", 0, os::wall_time()));
  }
  void TearDown() override { server.close(); }

  cluster::Cluster& cluster() { return server.host().cluster(); }

  // The secret is the name.
  std::string token(const std::string& name, const std::string& policy) {
    EXPECT_TRUE(cluster::put_policy(
        cluster(), {.name = name, .rules = formats::read_policy(name, policy).value()},
        os::wall_time()));
    EXPECT_TRUE(cluster::put_token(
        cluster(), {.secret_digest = digest("SHA256", name), .policies = {name}}, os::wall_time()));
    return name;
  }

  // The answers other than 403, by route. An answer that is streamed reads as 503.
  std::map<std::string, net::Response> walk(const std::string& secret, bool changes_only = false,
                                            const api::Sender& sender = {}) {
    std::map<std::string, net::Response> answers;
    std::size_t awaited = 0;
    for (const api::Route& route : api::all_routes()) {
      if (changes_only && !route.changes()) continue;
      std::string method = route.verb <= api::Verb::kAct ? "GET" : "PUT";
      if (route.verb == api::Verb::kDelete) method = "DELETE";
      const std::string target = replace_all(route.pattern, "*", Uuid{1, 1}.text());
      ++awaited;
      api::serve(agent, sender,
                 {method,
                  target,
                  net::parse_url(target).value(),
                  {{"x-nomad-token", secret}, {"x-drover-own", "1"}},
                  body},
                 net::on_answer(
                     [&, name = fmt::format("{} {}", method, route.pattern)](net::Response answer) {
                       if (answer.status != 403) answers[name] = std::move(answer);
                       if (--awaited == 0) loop.stop();
                     }));
    }
    loop.run();
    return answers;
  }

  std::string body;
  TemporaryFolder folder;
  net::Loop loop;
  server::Server server{loop, settings_in(folder)};
  net::Worker worker{loop};
  net::BlockingTasks blocking_tasks{loop};
  api::Agent agent{loop, worker, blocking_tasks, &server};
};

TEST_F(Routes, AllButAFewRefuseAnUnknownToken) {
  EXPECT_THAT(keys_of(walk("unknown")), UnorderedElementsAreArray(kOpenToAll));
}

TEST_F(Routes, ShowNothingToOneWhoHasNoToken) {
  auto answers = walk("");
  EXPECT_THAT(keys_of(answers), UnorderedElementsAreArray(kOpenToAll + kFiltered));
  EXPECT_EQ(std::exchange(answers["GET /v1/acl/capabilities"].body, "[]"),
            R"({"ACLs":true,"Management":false,"Namespaces":{},"Node":[],"Operator":[],)"
            R"("Agent":[],"ListsVariables":false})");
  for (const std::string& list : kFiltered) EXPECT_EQ(answers[list].body, "[]") << list;
}

TEST_F(Routes, RefuseATokenWhosePolicyGrantsNothing) {
  EXPECT_THAT(keys_of(walk(token("empty", ""))),
              UnorderedElementsAreArray(kOpenToAll + kFiltered + kOfAnyToken));
}

TEST_F(Routes, GiveANodeNothingThatIsAboutAnother) {
  EXPECT_THAT(keys_of(walk("", false, {.kind = api::Sender::Kind::kAgent, .node = {2, 2}})),
              UnorderedElementsAreArray(kOpenToAll + kFiltered));
}

TEST_F(Routes, LetANodeEndNoDrain) {
  EXPECT_FALSE(walk("", true, {.kind = api::Sender::Kind::kAgent, .node = {1, 1}})
                   .contains("PUT /v1/node/*/drain"));
}

TEST_F(Routes, LetANodeReadAndDrainItself) {
  body = R"({"DrainSpec": {}})";
  EXPECT_THAT(keys_of(walk("", false, {.kind = api::Sender::Kind::kAgent, .node = {1, 1}})),
              UnorderedElementsAreArray(kOpenToAll + kFiltered +
                                        Strings{"GET /v1/node/*", "PUT /v1/node/*/drain"}));
}

TEST_F(Routes, LetOneWhoMayReadEverythingChangeNothing) {
  auto answers = walk(token("reader", R"(
    namespace "*" {
      policy = "read"
      capabilities = ["read-fs"]
      variables { path "*" { capabilities = ["read"] } }
    }
    node_pool "*" { policy = "read" }
    node { policy = "read" }
    agent { policy = "read" }
    operator { policy = "read" })"),
                      true);
  EXPECT_THAT(answers.extract("PUT /v1/acl/bootstrap").mapped().body,
              ::testing::HasSubstr("already done"));
  EXPECT_THAT(keys_of(answers),
              UnorderedElementsAreArray(kSigningIn + Strings{"PUT /v1/acl/token/onetime"}));
}

}  // namespace
}  // namespace drover::testing
