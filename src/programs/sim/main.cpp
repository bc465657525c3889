// drover-sim.

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/check.h"
#include "base/probe.h"
#include "io/os/files.h"
#include "programs/cli/command.h"
#include "programs/cli/output.h"
#include "programs/sim/author.h"
#include "programs/sim/play.h"

namespace drover::sim {
namespace {

using cli::print;
using Detail = Stage::Detail;

// A run of this many seeds must reach every probe.
constexpr std::int64_t kLongRun = 2000;

// A broken CHECK ends the process, and must still say how to get there again.
std::string last_words;
void say_last_words(int) {
  [[maybe_unused]] const auto written = write(STDOUT_FILENO, last_words.data(), last_words.size());
}

// How the script ends, as a wait status. It runs in a child, since it may crash.
int ending_of(const Strings& script) {
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    const Result<Performance> result = play(script, Detail::kNone);
    _exit(result && result->violation ? 1 + static_cast<int>(result->violation->guarantee) : 0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}

cli::ExitCode print_shrunk(const Strings& script) {
  const int ending = ending_of(script);
  if (ending == 0) return invalid("this seed breaks nothing, so there is nothing to shrink");
  const Strings shrunk =
      shrink(script, [&](const Strings& fewer) { return ending_of(fewer) == ending; });
  if (WIFSIGNALED(ending)) {
    print("=== it crashes\n> {}\n", join(shrunk, "\n> "));
  } else {
    const Performance result = TRY(play(shrunk, Detail::kStory));
    print("=== {}\n{}", result.violation ? result.violation->what : "", result.transcript);
  }
  return 1;
}

// Returns whether all were reached.
bool print_probes(bool in_full) {
  std::map<std::string_view, std::uint64_t> hits;
  for (const Probe* each : Probe::all()) hits[each->name] = each->hits;
  bool all_reached = true;
  for (const auto& [name, count] : hits) {
    if (in_full || count == 0)
      print("{:>10}  {}\n", count == 0 ? "never" : std::to_string(count), name);
    all_reached = all_reached && count > 0;
  }
  return all_reached;
}

Result<Strings> read_script(const std::string& path) {
  Strings script;
  for (const std::string& line : split(clean_text(TRY(os::read_file(path))), "\n")) {
    if (line.starts_with("=== ") && !script.empty())
      return invalid("{} holds more than one script", path);
    if (line.starts_with("> ")) script.push_back(line.substr(2));
  }
  if (script.empty()) return invalid("{} has no line that begins with \"> \"", path);
  return script;
}

cli::ExitCode simulate(const cli::Invocation& flags) {
  constexpr std::int64_t kMostNodes = 1000;
  const std::int64_t first = TRY(flags.number("seed", 1));
  const std::int64_t runs = TRY(flags.number("runs", 1));
  const std::int64_t nodes = TRY(flags.number("nodes", 0));
  if (runs == 0 || nodes > kMostNodes)
    return invalid("-runs must be at least 1, and -nodes at most {}", kMostNodes);
  const Detail detail = flags.on("trace") ? Detail::kAll : Detail::kNone;
  if (flags.given("script")) {
    const Performance result =
        TRY(play(TRY(read_script(flags.value("script"))), std::max(detail, Detail::kStory)));
    print("{}", result.transcript);
    return result.violation ? 1 : 0;
  }
  if (flags.on("shrink")) return print_shrunk(write_script(first, static_cast<int>(nodes)));

  std::signal(SIGABRT, say_last_words);
  Performance total;
  const std::clock_t began = std::clock();
  for (std::uint64_t seed = first; seed - first < static_cast<std::uint64_t>(runs); ++seed) {
    const std::string command = fmt::format("drover-sim -seed {}{}", seed,
                                            nodes > 0 ? fmt::format(" -nodes {}", nodes) : "");
    last_words =
        fmt::format("To replay it: {0} -trace\nFor a short script: {0} -shrink\n", command);
    const Performance result = TRY(play(write_script(seed, static_cast<int>(nodes)), detail));
    print("{}", result.transcript);
    if (result.violation) {
      print("Seed {} breaks {}: {}\n{}", seed, name_of(result.violation->guarantee),
            result.violation->what, last_words);
      return 1;
    }
    total.events += result.events;
    total.virtual_time += result.virtual_time;
  }
  print("{} seeds, {} events, no violation\n", runs, total.events);
  // The speed goes to standard error, since it is the only output that differs from one run to the
  // next.
  const double seconds =
      static_cast<double>(std::max(std::clock() - began, std::clock_t{1})) / CLOCKS_PER_SEC;
  cli::complain("{:.0f} events a second, {:.0f} times real time\n",
                static_cast<double>(total.events) / seconds,
                std::chrono::duration<double>(total.virtual_time).count() / seconds);
  if (runs < kLongRun && !flags.on("probes")) return 0;
  return print_probes(flags.on("probes")) || runs < kLongRun ? 0 : 1;
}

}  // namespace
}  // namespace drover::sim

int main(int argc, char** argv) {
  return drover::cli::run_command(
      "drover-sim",
      {"",
       "",
       "Run Drover's cores under random work and faults, in virtual time, and check its guarantees",
       "Exits 1 on a violation, or if 2000 seeds or more never reach some rare branch.",
       {{"seed", "N", "The first seed. Default: 1."},
        {"runs", "K", "How many seeds, counting up. Default: 1."},
        {"nodes", "N", "Default: from 1 to 6, by the seed."},
        {"trace", "", "Print the script, and all that happens."},
        {"shrink", "", "Print a short script that fails as the seed does."},
        {"script", "FILE", "Play this script instead."},
        {"probes", "", "Print how often each rare branch was reached."}},
       drover::sim::simulate,
       false,
       2},
      {argv + 1, argv + argc});
}
