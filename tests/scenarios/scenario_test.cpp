// Runs each script in this folder.

#include <gmock/gmock.h>

#include "programs/sim/script/script.h"
#include "support/files.h"

namespace drover::testing {
namespace {

// The script as it should read: its own commands and comments, with today's output.
std::string replay(const std::string& text) {
  std::optional<sim::World> world(std::in_place);
  std::string result;
  for (const std::string& line : split(trim(text), "\n")) {
    if (line.starts_with("t=")) continue;
    result += line + "\n";
    if (line.starts_with("=== ")) world.emplace();
    if (!line.starts_with("> ")) continue;
    EXPECT_EQ(error_of(sim::perform(*world, line.substr(2))), "no error") << line;
    world->witness.check_indexes();
    world->witness.check_explanations();
    result += world->stage.take_transcript();
  }
  return result;
}

class Scenario : public ::testing::TestWithParam<os::Path> {};

TEST_P(Scenario, ReadsAsRecorded) {
  const std::string recorded = read(GetParam());
  const std::string actual = replay(recorded);
  if (std::getenv("DROVER_REWRITE") != nullptr)
    ASSERT_TRUE(os::write_file_durably(GetParam(), actual));
  EXPECT_FALSE(contains(actual, "VIOLATION"));
  EXPECT_EQ(actual, recorded);
}

INSTANTIATE_TEST_SUITE_P(All, Scenario,
                         ::testing::ValuesIn(files_ending(TESTS_DIR "/scenarios", ".txt")),
                         [](const auto& test) { return test.param.stem().native(); });

}  // namespace
}  // namespace drover::testing
