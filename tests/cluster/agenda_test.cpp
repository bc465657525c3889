#include "core/cluster/kernel/agenda.h"

#include <gtest/gtest.h>

namespace drover::cluster {
namespace {

using enum Agenda::Favour;

class Turns : public ::testing::Test {
 protected:
  // 0 for none.
  Serial next(Agenda::Favour favour, bool with_large = true) {
    return agenda.next(sites, favour, with_large).value_or(Agenda::Turn{}).job;
  }

  Agenda agenda;
  Sites sites;
};

TEST_F(Turns, ASmallJobPassesLargeOnesThatStillGetTheirShare) {
  for (const Serial large : {1, 2}) agenda.mark(large, 50, "", true);
  for (const Serial small : {3, 4}) agenda.mark(small, 50, "");
  EXPECT_EQ(next(kWaiting), 3);
  EXPECT_EQ(next(kLarge), 1);
  EXPECT_EQ(next(kWaiting), 4);
  EXPECT_EQ(next(kWaiting), 2);
  EXPECT_FALSE(agenda.has_work());
}

TEST_F(Turns, APausedLargeJobKeepsItsRoomFromThoseOfLowerPriority) {
  agenda.mark(1, 50, "", true);
  agenda.mark(2, 40, "");
  agenda.mark(3, 50, "");
  EXPECT_EQ(next(kLarge, false), 3);
  EXPECT_EQ(next(kWaiting, false), 0);
  EXPECT_EQ(next(kWaiting), 1);
  EXPECT_EQ(next(kWaiting), 2);
}

TEST_F(Turns, ALargeJobStaysFirstForAThousandChanges) {
  for (const Serial large : {1, 2}) agenda.mark(large, 50, "", true);
  for (int pass = 0; pass < 4; ++pass) {
    EXPECT_EQ(next(kLarge), 1);
    agenda.mark(1, 50, "", true);
    agenda.go_on(1, 250);
  }
  EXPECT_EQ(next(kLarge), 2);
  EXPECT_EQ(next(kLarge), 1);
}

}  // namespace
}  // namespace drover::cluster
