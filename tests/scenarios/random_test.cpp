// Seeded random scripts, judged by what the pretend processes saw. A failure prints its script.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "base/text.h"
#include "base/time.h"
#include "scenarios/script.h"

namespace drover::testing {
namespace {

constexpr Duration kGrace = 5s;

class Author {
 public:
  explicit Author(std::uint64_t seed) : random_(seed) {}

  Strings commands() {
    const std::string job = one_of({"a", "b"});
    switch (random_.below(10)) {
      case 0:
      case 1:
      case 2: return {run(job)};
      case 3: return {"stop " + job + one_of({"", "", " purge", " no_delay", " now"})};
      case 4:
        return {one_of({"stop-alloc ", "restart "}) + job + one_of({"", " all", " task=proxy"})};
      case 5: return {one_of({"gc", "revert " + job + " 0", "kill-shim " + job + "[0].app"})};
      case 6: return {"crash", advance(), "agent"};
      default: return {advance()};
    }
  }

 private:
  std::string one_of(const Strings& choices) { return choices[random_.below(std::ssize(choices))]; }
  std::string advance() { return "advance " + one_of({"1s", "3s", "20s"}); }

  std::string behaviour() {
    std::string text = one_of({"", " on_signal=2s", " on_signal=ignore"});
    text += one_of({"", "", " runs_for=4s", " runs_for=4s exit=1 attempts=1 delay=2s"});
    return text + one_of({"", "", " shutdown_delay=2s"});
  }

  std::string run(const std::string& job) {
    std::string text =
        fmt::format("run {}{} count={}", job, job == "b" ? " type=batch" : "", random_.below(4));
    text += " : app cpu=200" + behaviour();
    text += one_of({"", " : proxy hook=prestart sidecar" + behaviour()});
    text += one_of({"", " : setup hook=prestart runs_for=2s"});
    return text + one_of({"", " : after hook=poststop runs_for=3s"});
  }

  Random random_;
};

class Witness {
 public:
  // Returns the guarantee that the line breaks, if any.
  std::string see(const std::string& line, bool hurried) {
    const Strings words = split(line, " ");
    if (!contains(words[1], "].")) return "";
    const Duration now = parse_duration(words[0].substr(2)).value_or(0s);
    const std::string& task = words[1];
    const std::string slot = split(task, ".")[0];
    const std::string& what = words[2];
    if (what == "started") {
      if (task.ends_with(".after") &&
          (live_.contains(slot + ".app") || live_.contains(slot + ".proxy")))
        return "order";
      return live_.try_emplace(task).second ? "" : "one-holder";
    }
    std::optional<Duration>& signalled = live_.at(task);
    if (what == "sent") return std::exchange(signalled, now) ? "one-stop: a second signal" : "";
    const Duration waited = now - signalled.value_or(now);
    live_.erase(task);
    if (waited > kGrace) return "one-stop: late";
    return what == "killed" && waited < kGrace && !hurried ? "one-stop: early" : "";
  }

  [[nodiscard]] bool all_gone() const { return live_.empty(); }

 private:
  std::map<std::string, std::optional<Duration>> live_;  // With when each was signalled.
};

void check_seed(std::uint64_t seed) {
  Author author(seed);
  Strings commands{"agent"};
  while (commands.size() < 30) std::ranges::move(author.commands(), std::back_inserter(commands));
  commands.insert(commands.end(), {"stop a", "stop b", "advance 1m", "gc", "status a", "status b"});

  const Interpreter run = new_world();
  Witness witness;
  std::string script;
  bool hurried = false;
  for (const std::string& command : commands) {
    hurried = hurried || command.ends_with(" now");
    const std::string lines = run(command);
    script += fmt::format("> {}\n{}", command, lines);
    for (const std::string& line : lines.empty() ? Strings{} : split(trim(lines), "\n")) {
      ASSERT_EQ(witness.see(line, hurried), "") << "seed " << seed << "\n" << script;
    }
    if (command.starts_with("status")) ASSERT_TRUE(contains(lines, "not found")) << script;
  }
  ASSERT_TRUE(witness.all_gone()) << "no-leftovers: seed " << seed << "\n" << script;
}

TEST(RandomScripts, KeepTheGuaranteesAndEndWithNothingLeft) {
  const char* asked = std::getenv("DROVER_SEEDS");
  const int seeds = parse_integer<int>(asked == nullptr ? "" : asked).value_or(40);
  for (int seed = 1; seed <= seeds && !HasFailure(); ++seed) check_seed(seed);
}

}  // namespace
}  // namespace drover::testing
