// Each reason for stopping, by each thing that can happen to the node, at each phase. The witness
// judges every step, and in the end collection must leave nothing.

#include <gtest/gtest.h>

#include "programs/sim/script/script.h"
#include "support/files.h"

namespace drover::testing {
namespace {

struct Case {
  std::string name;
  Strings lines;
};

std::string job(std::string_view settings = "", std::string_view app = "") {
  return fmt::format(
      "run web priority=10 {} : app cpu=800 on_signal=ignore shutdown_delay=2s {} : setup "
      "hook=prestart runs_for=2s : after hook=poststop runs_for=3s",
      settings, app);
}

const std::vector<Case> kReasons{{"job-stop", {"stop web"}},
                                 {"job-stop", {"stop web purge"}},
                                 {"update", {job("", "release=2")}},
                                 {"scale-down", {"scale web 0"}},
                                 {"alloc-stop", {"stop-alloc web"}},
                                 {"preemption", {"run high priority=90 : app cpu=800"}},
                                 {"taint", {"taint n1 broken:NoExecute"}},
                                 {"drain", {"drain n1"}},
                                 {"node-unsuited", {job("type=system class=other")}}};

// "run" and "stop" stand for the job and the reason.
const std::vector<Case> kPhases{{"not yet heard of", {"partition n1", "run", "stop"}},
                                {"starting", {"run", "advance 1s", "partition n1", "stop"}},
                                {"running", {"run", "advance 3s", "partition n1", "stop"}},
                                {"in its delay", {"run", "advance 3s", "stop", "advance 1s"}},
                                {"signalled", {"run", "advance 3s", "stop", "advance 3s"}},
                                {"in poststop", {"run", "advance 3s", "stop", "advance 8s"}}};

// Named by the outcome that they must lead to.
const std::vector<Case> kFates{
    {"lost", {"destroy n1", "advance 25s"}},
    {"lost", {"destroy n1", "purge n1"}},
    {"lost", {"partition n1", "purge n1", "heal"}},
    {"lost", {"partition n1", "advance 25s", "heal"}},
    {"interrupted", {"crash n1", "advance 2s", "heal", "node n1", "advance 15s"}},
    {"interrupted", {"reboot n1", "heal", "advance 30s"}},
    {"interrupted", {"partition n1", "advance 2s", "heal", "advance 15s"}}};

void check(const Case& reason, const Case& phase, const Case& fate) {
  sim::World world;
  std::string story;
  const auto perform = [&](const Strings& lines) {
    for (const std::string& line : lines) {
      ASSERT_EQ(error_of(sim::perform(world, line)), "no error");
      story += fmt::format("> {}\n{}", line, world.stage.take_transcript());
    }
  };
  perform({"agent", "scheduler preempts"});
  Uuid id;
  for (const std::string& line : phase.lines) {
    if (line == "stop") id = world.witness.archive().allocs().begin()->first;
    if (line == "run") perform({job(reason.name == "node-unsuited" ? "type=system" : "")});
    if (line != "run") perform(line == "stop" ? reason.lines : Strings{line});
  }
  perform(fate.lines);
  const auto* end = std::get_if<model::Ended>(&world.witness.archive().alloc(id)->phase);
  ASSERT_TRUE(end != nullptr && end->stop) << story;
  EXPECT_EQ(name_of(end->stop->cause), reason.name) << story;
  EXPECT_EQ(name_of(end->outcome), fate.name) << story;
  perform({"wind-down"});
  EXPECT_FALSE(world.witness.violation()) << story;
}

TEST(StopTable, EveryAllocationComesToItsEnd) {
  for (const Case& reason : kReasons) {
    for (const Case& phase : kPhases) {
      for (const Case& fate : kFates) {
        if (!HasFailure()) check(reason, phase, fate);
      }
    }
  }
}

}  // namespace
}  // namespace drover::testing
