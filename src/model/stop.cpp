#include "model/stop.h"

#include <algorithm>
#include <csignal>
#include <map>

#include "base/check.h"

namespace drover::model {
namespace {

const std::map<std::string_view, int>& signals() {
  static const std::map<std::string_view, int> kSignals{
      {"SIGABRT", SIGABRT}, {"SIGALRM", SIGALRM}, {"SIGBUS", SIGBUS},   {"SIGCONT", SIGCONT},
      {"SIGFPE", SIGFPE},   {"SIGHUP", SIGHUP},   {"SIGILL", SIGILL},   {"SIGINT", SIGINT},
      {"SIGIO", SIGIO},     {"SIGIOT", SIGIOT},   {"SIGKILL", SIGKILL}, {"SIGNULL", 0},
      {"SIGPIPE", SIGPIPE}, {"SIGPROF", SIGPROF}, {"SIGQUIT", SIGQUIT}, {"SIGSEGV", SIGSEGV},
      {"SIGSTOP", SIGSTOP}, {"SIGSYS", SIGSYS},   {"SIGTERM", SIGTERM}, {"SIGTRAP", SIGTRAP},
      {"SIGTSTP", SIGTSTP}, {"SIGTTIN", SIGTTIN}, {"SIGTTOU", SIGTTOU}, {"SIGUSR1", SIGUSR1},
      {"SIGUSR2", SIGUSR2}, {"SIGXCPU", SIGXCPU}, {"SIGXFSZ", SIGXFSZ}, {"SIGWINCH", SIGWINCH}};
  return kSignals;
}

}  // namespace

std::string_view name_of(Limit limit) {
  switch (limit) {
    case Limit::kKillTimeout: return "kill_timeout";
    case Limit::kMaxKillTimeout: return "max_kill_timeout";
    case Limit::kNow: return "now";
    case Limit::kDeadline: return "deadline";
  }
  UNREACHABLE();
}

Stage stage_of(const Task& task) {
  if (task.hook() == Hook::kPoststop) return Stage::kPoststop;
  if (task.is_sidecar()) return Stage::kSidecar;
  return task.leader ? Stage::kLeader : Stage::kMain;
}

Duration longest_stop(const Group& group, Duration node_max, Urgency urgency) {
  const bool delays = urgency == Urgency::kGraceful;
  Duration total = delays ? group.shutdown_delay.value_or(0s) : 0s;
  for (const Stage stage : {Stage::kLeader, Stage::kMain, Stage::kSidecar}) {
    Duration longest{};
    for (const Task& task : group.tasks) {
      if (stage_of(task) != stage) continue;
      const Duration grace = grace_for(task.kill_timeout, node_max, urgency).length;
      longest = std::max(longest, grace + (delays ? task.shutdown_delay : 0s));
    }
    total += longest;
  }
  return total;
}

std::optional<int> signal_number(std::string_view name) {
  const int* number = lookup(signals(), ascii_upper(name));
  return number == nullptr ? std::nullopt : std::optional(*number);
}

Strings signal_names() { return keys_of(signals()); }

}  // namespace drover::model
