#include "core/node/secrets.h"

#include <gtest/gtest.h>

namespace drover::node {
namespace {

std::string hidden(const std::string& value, const std::string& message) {
  Secrets secrets;
  secrets.add("${KEY}", value);
  return secrets.hide_in(message);
}

TEST(Secrets, GiveWayToTheirLabel) {
  EXPECT_EQ(hidden("hunter2-b7", "cannot run hunter2-b7: not found"),
            "cannot run ${KEY}: not found");
  EXPECT_EQ(hidden("4821", "port 4821, then 4821"), "port ${KEY}, then ${KEY}");
  EXPECT_EQ(hidden("hunter2-b7", "cannot run /bin/app"), "cannot run /bin/app");
}

TEST(Secrets, AreFoundCutEscapedOrInAnotherCase) {
  EXPECT_EQ(hidden("hunter2-b7-and-more", "no hunter2-b..."), "no ${KEY}...");
  EXPECT_EQ(hidden("first-line\nsecond-line", R"(no "first-line\nsecond-line")"), R"(no "${KEY}")");
  EXPECT_EQ(hidden("ab\"cd\nef", R"(no "ab\"cd\nef")"), R"(no "${KEY}")");
  EXPECT_EQ(hidden("Hunter2-B7", "no host hunter2-b7"), "no host ${KEY}");
}

}  // namespace
}  // namespace drover::node
