#include <gmock/gmock.h>

#include "programs/sim/author.h"
#include "programs/sim/play.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using Detail = sim::Stage::Detail;

// The release build runs many more. These few are for the sanitizers.
TEST(Simulator, OneSeedGivesOneTraceAndBreaksNothing) {
  for (int seed = 1; seed <= 12; ++seed) {
    const sim::Performance first = sim::play(sim::write_script(seed, 0), Detail::kAll).value();
    ASSERT_FALSE(first.violation) << first.transcript;
    EXPECT_GT(first.events, 100U);
    EXPECT_EQ(sim::play(sim::write_script(seed, 0), Detail::kAll).value().transcript,
              first.transcript)
        << seed;
  }
}

TEST(Simulator, ShrinksToTheLinesAndWordsThatMatter) {
  const auto fails = [](const Strings& script) {
    const std::string text = join(script, "\n");
    return contains(text, "leader") && text.find("crash") < text.find("gc") && contains(text, "gc");
  };
  EXPECT_EQ(sim::shrink({"agent", "crash n1 after=3", "run web count=2 : app cpu=5 leader : proxy",
                         "advance 1s", "gc", "wind-down"},
                        fails),
            (Strings{"crash n1", "run web leader", "gc"}));
}

TEST(Simulator, NamesAScriptsMistake) {
  EXPECT_EQ(error_of(sim::play({"agent", "partition n7"}, Detail::kNone)),
            "partition n7: there is no node \"n7\"");
  EXPECT_EQ(error_of(sim::play({"server ttl=soon"}, Detail::kNone)),
            "server ttl=soon: ttl cannot be \"soon\"");
}

}  // namespace
}  // namespace drover::testing
