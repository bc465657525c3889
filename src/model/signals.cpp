#include "model/signals.h"

#include <csignal>
#include <map>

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

std::optional<int> signal_number(std::string_view name) {
  const int* number = lookup(signals(), ascii_upper(name));
  return number == nullptr ? std::nullopt : std::optional(*number);
}

Strings signal_names() { return keys_of(signals()); }

}  // namespace drover::model
