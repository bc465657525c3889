#include "formats/agent_config.h"

#include <gmock/gmock.h>

#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

std::string refusal(std::string_view text) {
  formats::AgentConfig config;
  return error_of(formats::merge_agent_config("a.hcl", text, config));
}

TEST(AgentConfig, TakesTheOlderDialectAndJson) {
  for (
      const char* text :
      {"client {\n max_kill_timeout = \"1m\"\n meta { \"a.b\" = \"${x}\" }\n}\nplugin \"raw_exec\" "
       "{ config { enabled = true } }",
       R"("client" = { max_kill_timeout = "1m", meta = { "a.b" = "${x}" } } plugin = { raw_exec = { config = { enabled = "true" } } })",
       R"({"client": [{"max_kill_timeout": "1m", "meta": {"a.b": "${x}"}}], "plugin": {"raw_exec": {"config": [{"enabled": true}]}}})"}) {
    formats::AgentConfig config;
    ASSERT_EQ(error_of(formats::merge_agent_config("a", text, config)), "no error");
    EXPECT_EQ(config.client.max_kill_timeout, 1min);
    EXPECT_EQ(config.client.meta, (StringMap{{"a.b", "${x}"}}));
    EXPECT_TRUE(config.plugins.raw_exec.enabled);
  }
}

TEST(AgentConfig, ListsWhatHasNoMeaning) {
  formats::AgentConfig config;
  EXPECT_EQ(
      formats::merge_agent_config("a", "ports { serf = 1 }\nconsul { a = 1 }\nsentinel {}", config)
          .value(),
      (Strings{"ports.serf", "consul", "sentinel"}));
}

TEST(AgentConfig, RefusesWhatItWouldHaveToIgnore) {
  EXPECT_THAT(refusal("\nsentinel { a = 1 }"),
              HasSubstr("a.hcl:2:1: error: sentinel is not supported yet"));
  EXPECT_THAT(refusal("tls { rpc_upgrade_mode = true }"),
              HasSubstr("a.hcl:1:7: error: rpc_upgrade_mode is not supported yet"));
  EXPECT_THAT(refusal(R"(tls { tls_min_version = "tls10" })"), HasSubstr("tls12 or tls13"));
  EXPECT_THAT(refusal(R"(audit { filter "a" { type = "HTTPEvent" } })"),
              HasSubstr("filter is not supported yet"));
  EXPECT_THAT(refusal("client { max_kill_timeout = \"-1s\" }"),
              HasSubstr("must be a positive value"));
  EXPECT_THAT(refusal(R"(plugin "exec" { args = ["x"] })"), HasSubstr("args is not supported"));
  EXPECT_THAT(refusal("client { max_kill_timeout = 60 }"), HasSubstr("is not a duration"));
  EXPECT_THAT(refusal("plugin \"raw_exec\" { config { enable = true } }"),
              HasSubstr("Did you mean \"enabled\"?"));
}

TEST(AgentConfig, ARepeatedBlockAddsToTheFirst) {
  const char* text = R"(client { host_volume "a" { path = "/a" } }
                        client { host_volume "b" { path = "/b" } })";
  formats::AgentConfig config;
  ASSERT_EQ(error_of(formats::merge_agent_config("a", text, config)), "no error");
  EXPECT_EQ(keys_of(config.client.host_volume), (Strings{"a", "b"}));
}

}  // namespace
}  // namespace drover::testing
