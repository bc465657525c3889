#include "model/launch.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace drover::model {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Instant utc(const std::string& text) { return parse_instant(text + ":00Z").value(); }

// The next few launches, in UTC.
Strings launches(const std::string& cron, const std::string& after, int count,
                 const std::string& zone = "UTC") {
  Strings times;
  for (Instant now = utc(after); count > 0; --count) {
    now = launch_times({.spec = cron, .time_zone = zone}, now, now).value().next.value();
    times.push_back(format_instant(now).substr(0, 16));
  }
  return times;
}

std::string error(const std::string& cron, const std::string& zone = "UTC") {
  const auto times = launch_times({.spec = cron, .time_zone = zone}, {}, {});
  return times ? "" : times.error().message;
}

TEST(Cron, ReadsTheWholeNotation) {
  const StringMap cases{{"@weekly", "2027-01-03T00:00"},
                        {"5/20 9-17 * * *", "2027-01-01T09:05"},
                        {" 0\t0 * FEB Tuesday ", "2027-02-02T00:00"},
                        {"0 0 * * sat-sun", "2027-01-02T00:00"},
                        {"0 0 * * 7", "2027-01-03T00:00"},
                        {"0 0 29 2 ?", "2028-02-29T00:00"},
                        {"0 0 L 2 *", "2027-02-28T00:00"},
                        {"0 0 LW 1 *", "2027-01-29T00:00"},
                        {"0 0 1W 5 *", "2027-05-03T00:00"},
                        {"0 0 31W 1 *", "2027-01-29T00:00"},
                        {"0 0 * * 5L", "2027-01-29T00:00"},
                        {"0 0 * * mon#2", "2027-01-11T00:00"},
                        {"0 0 20 * mon", "2027-01-04T00:00"},
                        {"1 2 3 4 * 2030", "2030-04-03T02:01"},
                        {"0 1 2 3 4 * *", "2027-04-03T02:01"}};
  for (const auto& [cron, first] : cases)
    EXPECT_THAT(launches(cron, "2027-01-01T00:00", 1), ElementsAre(first)) << cron;
}

// Oslo's clocks go from 02:00 to 03:00, and back again in October, both at 01:00 UTC.
TEST(Cron, SkippedTimesLaunchOnceAtTheJump) {
  EXPECT_THAT(launches("15,45 2 * * *", "2027-03-27T12:00", 2, "Europe/Oslo"),
              ElementsAre("2027-03-28T01:00", "2027-03-29T00:15"));
  EXPECT_THAT(launches("0 2,3 * * *", "2027-03-27T12:00", 2, "Europe/Oslo"),
              ElementsAre("2027-03-28T01:00", "2027-03-29T00:00"));
}

TEST(Cron, RepeatedTimesLaunchOnlyTheFirstTime) {
  EXPECT_THAT(launches("30 2 * * *", "2027-10-30T12:00", 2, "Europe/Oslo"),
              ElementsAre("2027-10-31T00:30", "2027-11-01T01:30"));
  EXPECT_THAT(launches("30 2 * * *", "2027-10-31T01:10", 1, "Europe/Oslo"),
              ElementsAre("2027-11-01T01:30"));
}

TEST(Cron, EveryHourKeepsItsPaceThroughBoth) {
  EXPECT_THAT(launches("30 * * * *", "2027-03-28T00:00", 2, "Europe/Oslo"),
              ElementsAre("2027-03-28T00:30", "2027-03-28T01:30"));
  EXPECT_THAT(launches("30 * * * *", "2027-10-31T00:00", 3, "Europe/Oslo"),
              ElementsAre("2027-10-31T00:30", "2027-10-31T01:30", "2027-10-31T02:30"));
}

TEST(Cron, WhatIsDueIsTheLastThatSteppingWouldFind) {
  const Periodic periodic{.specs = {"*/20 1-3 * * *", "7 12 * * sat"},
                          .time_zone = "Australia/Lord_Howe"};
  Random random(1);
  for (int round = 0; round < 30; ++round) {
    const Instant cursor = utc("2027-03-30T00:00") + (random.below(10'000) * 1min);
    const Instant now = cursor + (random.below(3000) * 1min);
    LaunchTimes stepped = launch_times(periodic, cursor, cursor).value();
    while (*stepped.next <= now)
      stepped = {stepped.next, launch_times(periodic, *stepped.next, *stepped.next)->next};
    const LaunchTimes found = launch_times(periodic, cursor, now).value();
    EXPECT_EQ(found.due, stepped.due);
    EXPECT_EQ(found.next, stepped.next);
  }
  const Instant now = utc("2027-01-01T00:00");
  EXPECT_EQ(launch_times({.spec = "* * * * * * *"}, {}, now + 500ms)->due, now);
}

TEST(Cron, MistakesAreNamed) {
  EXPECT_THAT(error("0 0 30 2 *"), HasSubstr("it never fires"));
  EXPECT_THAT(error("61 * * * *"), HasSubstr(R"(the minute must be from 0 to 59, not "61")"));
  EXPECT_THAT(error("*/0 * * * *"), HasSubstr("no range for the minute"));
  EXPECT_THAT(error("* 5-2 * * *"), HasSubstr("ends before it begins"));
  EXPECT_THAT(error("* * * * 1#6"), HasSubstr("the week must be from 1 to 5"));
  EXPECT_THAT(error("@reboot"), HasSubstr("5, 6 or 7 fields"));
  for (const std::string zone : {"Mars/Olympus", "Europe", "/etc/localtime", "Europe/../UTC"})
    EXPECT_THAT(error("@daily", zone), HasSubstr("Invalid time zone")) << zone;
}

}  // namespace
}  // namespace drover::model
