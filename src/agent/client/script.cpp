#include "agent/client/script.h"

#include <poll.h>
#include <sys/socket.h>

#include "agent/contracts/engine_stream.h"
#include "io/os/system.h"

namespace drover::client {
namespace {

// Keeps the start of both streams, and reads on so that the command is never held up.
Status gather(const ExecSession& session, Duration timeout, const os::Flag& called_off,
              std::string& text) {
  const Duration deadline = os::time_since_boot() + timeout;
  std::array<pollfd, 3> sources{{{session.output.get(), POLLIN, 0},
                                 {session.errors.get(), POLLIN, 0},
                                 {called_off.fd(), POLLIN, 0}}};
  shim::EngineStream stream(!session.is_engine_stream);
  std::array<char, kMaxCheckOutput> buffer{};
  while (sources[0].fd >= 0 || sources[1].fd >= 0) {
    const Duration left = deadline - os::time_since_boot();
    if (left <= 0s) return unavailable("it did not end within {}", format_duration(timeout));
    if (poll(sources.data(), sources.size(),
             static_cast<int>(std::min<Duration>(left, 1h) / 1ms) + 1) <= 0)
      continue;
    if (sources[2].revents != 0) return unavailable("called off");
    for (pollfd& source : sources) {
      if (source.revents == 0) continue;
      const ssize_t count = read(source.fd, buffer.data(), buffer.size());
      if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) source.fd = -1;
      stream.feed({buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))},
                  [&](bool, std::string_view piece) {
                    text += piece.substr(0, kMaxCheckOutput - text.size());
                  });
    }
  }
  return {};
}

}  // namespace

node::CheckResult run_script(const Driver& driver, const LiveRun& run, const Strings& command,
                             Duration timeout, const os::Flag& called_off) {
  using enum node::CheckStatus;
  std::string text;
  const Result<int> code = driver.exec(run, {command}).and_then([&](ExecSession session) {
    // The engine's input is a copy of `output`, so a close would not end it.
    shutdown(session.input.get(), SHUT_WR);
    session.input = os::Fd();
    const Status ended = gather(session, timeout, called_off, text);
    if (!ended && session.kill) session.kill();
    return ended.and_then(session.exit_code);
  });
  if (!code) return {kCritical, code.error().message};
  if (*code == 0) return {kPassing, text};
  return {*code == 1 ? kWarning : kCritical,
          fmt::format("exit code {}{}{}", *code, trim(text).empty() ? "" : ": ", text)};
}

}  // namespace drover::client
