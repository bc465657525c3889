#include "model/taint.h"

#include <gmock/gmock.h>

#include "model/job.h"
#include "support/files.h"

namespace drover::model {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

TEST(Tolerations, MatchAsInKubernetes) {
  const Taint taint{"gpu", "a100", "NoExecute", Instant(100s)};
  const auto until = [&](const std::vector<Toleration>& list) {
    return tolerated_until(taint, list);
  };
  EXPECT_EQ(until({{"gpu", "Equal", "a100", "", {}}}), std::nullopt);
  EXPECT_EQ(until({{"", "Exists", "", "", {}}}), std::nullopt);
  EXPECT_EQ(until({{"gpu", "Equal", "", "", {}},
                   {"gpu", "Exists", "", "NoSchedule", {}},
                   {"cpu", "Exists", "", "", {}}}),
            Instant(100s));
  EXPECT_EQ(until({{"gpu", "Exists", "", "NoExecute", 15s}, {"", "Exists", "", "NoExecute", 3s}}),
            Instant(115s));
}

TEST(Taints, BadOnesAreRefusedWithTheCause) {
  EXPECT_EQ(parse_taint("example.com/a_b=c.d:NoSchedule").value().text(),
            "example.com/a_b=c.d:NoSchedule");
  for (const auto& [text, cause] :
       {std::pair("gpu", "KEY[=VALUE]:EFFECT"),
        {"gpu:Never", "effect"},
        {"=x:NoExecute", "key"},
        {"a/b/c:NoExecute", "key"},
        {"gpu=two words:NoExecute", "value"},
        {"node.kubernetes.io/unreachable:NoExecute", "not set by hand"}})
    EXPECT_THAT(error_of(parse_taint(text)), HasSubstr(cause));
}

TEST(Budgets, RoundUpOnEitherSide) {
  EXPECT_EQ((DisruptionBudget{{"\"50%\""}, {}}.needed_of(7)), 4);
  EXPECT_EQ((DisruptionBudget{{}, {"\"30%\""}}.needed_of(7)), 4);
  EXPECT_EQ((DisruptionBudget{{}, {"9"}}.needed_of(7)), 0);
  for (const DisruptionBudget& bad :
       {DisruptionBudget{}, {{"1"}, {"1"}}, {{"-1"}, {}}, {{"1.5"}, {}}, {{"\"101%\""}, {}}})
    EXPECT_EQ(bad.needed_of(7), std::nullopt) << bad.min_available.text;
}

}  // namespace
}  // namespace drover::model
