#include <gmock/gmock.h>

#include "formats/policy_file.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using enum model::Domain;
using ::testing::HasSubstr;

model::Access access_by(std::string_view policy) {
  model::Access access;
  access.add(std::make_shared<const std::vector<model::Rule>>(
      formats::read_policy("p.hcl", policy).value()));
  return access;
}

TEST(Access, OnlyTheClosestPatternCounts) {
  const model::Access access = access_by(R"(
    namespace "*" { policy = "write" }
    namespace "prod-*" { policy = "read" }
    namespace "prod-web" { capabilities = ["read-logs"] })");
  EXPECT_TRUE(access.allows(kNamespace, "dev", "submit-job"));
  EXPECT_FALSE(access.allows(kNamespace, "prod-api", "submit-job"));
  EXPECT_TRUE(access.allows(kNamespace, "prod-api", "read-job"));
  EXPECT_FALSE(access.allows(kNamespace, "prod-web", "read-job"));
  EXPECT_FALSE(access.allows(kNamespace, "dev", "alloc-node-exec"));
  EXPECT_FALSE(access.allows(kVariables, model::variable_subject("dev", "a"), "read"));
}

TEST(Access, RulesForOnePatternAddUpAndDenyWins) {
  const model::Access access = access_by(R"(
    namespace "a" { capabilities = ["list-jobs"] }
    namespace "a" { capabilities = ["dispatch-job"] }
    namespace "b" { policy = "deny" }
    namespace "b" { policy = "write" })");
  EXPECT_TRUE(access.allows(kNamespace, "a", "list-jobs") &&
              access.allows(kNamespace, "a", "dispatch-job"));
  EXPECT_FALSE(access.allows_anything(kNamespace, "b"));
  EXPECT_FALSE(access.allows_somewhere(kNamespace, "submit-job"));
}

TEST(Access, AVariablesPatternStaysInItsNamespace) {
  const model::Access access = access_by(R"(namespace "a*" { variables {
      path "team/*" { capabilities = ["write"] }
      path "team/locked" { capabilities = ["deny"] } } })");
  const auto may = [&](const char* name, const char* path, const char* capability) {
    return access.allows(kVariables, model::variable_subject(name, path), capability);
  };
  EXPECT_TRUE(may("ab", "team/x/y", "write") && may("ab", "team/x", "list"));
  EXPECT_FALSE(may("ab", "team/x", "read") || may("ab", "team/x", "destroy"));
  EXPECT_FALSE(may("ab", "team/locked", "write") || may("b", "team/x", "write") ||
               may("a", "x/team/x", "write"));
}

TEST(Access, ADeniedNamespaceHidesItsVariablesFromWiderRules) {
  const model::Access access = access_by(R"(
    namespace "*" { variables { path "*" { capabilities = ["read", "write"] } } }
    namespace "prod" { policy = "deny" })");
  for (const char* capability : {"read", "write", "list"}) {
    EXPECT_TRUE(access.allows(kVariables, model::variable_subject("dev", "a"), capability));
    EXPECT_FALSE(access.allows(kVariables, model::variable_subject("prod", "a"), capability));
  }
}

TEST(Policies, ReadAlikeInJsonAndAsEditorsSaveThem) {
  for (const char* text : {R"({"namespace": {"a": {"policy": "read"}}})",
                           "\xEF\xBB\xBF\r\nnamespace \"a\" {\r\n\"policy\" = \"read\"\r\n}\r\n"})
    EXPECT_TRUE(access_by(text).allows(kNamespace, "a", "read-job")) << text;
}

TEST(Policies, NameTheirMistakes) {
  const auto refusal = [](std::string_view text) {
    return error_of(formats::read_policy("p.hcl", text));
  };
  EXPECT_THAT(
      refusal("namespace \"a\" {\n capabilities = [\"read-jobs\"] }"),
      HasSubstr(R"(p.hcl:2:2: error: invalid capability "read-jobs". Did you mean "read-job"?)"));
  EXPECT_THAT(refusal(R"(node { policy = "list" })"), HasSubstr(R"(invalid policy "list")"));
  EXPECT_THAT(refusal(R"(node { capabilities = ["policy:write"] })"),
              HasSubstr("invalid capability"));
  EXPECT_THAT(refusal(R"(namespace "[a]" { policy = "read" })"), HasSubstr("may have only"));
  EXPECT_THAT(refusal("nodes {}"), HasSubstr(R"(Did you mean "node"?)"));
}

}  // namespace
}  // namespace drover::testing
