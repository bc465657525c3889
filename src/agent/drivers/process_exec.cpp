#include "agent/drivers/process_exec.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "agent/drivers/task/run_files.h"
#include "io/os/processes.h"
#include "io/os/spawn.h"

namespace drover::client {
namespace {

using SharedFd = std::shared_ptr<const os::Fd>;

// Reads the task's Launch from the shim's open descriptor, so that a task's environment is never
// stored.
Result<shim::Launch> orders_of(const LiveRun& run) {
  const os::Path shim = fmt::format("/proc/{}", run.record.shim_pid);
  if (run.record.main_pid == 0)
    return invalid("an older Drover started this task: restart it first");
  shim::Launch launch;
  if (!contains(os::read_file(shim / "cmdline").value_or(""), name_of(run.id)) ||
      !launch.decode(os::read_file(shim / "fd" / std::to_string(shim::kLaunchFd)).value_or("")))
    return invalid("Task not running");
  return launch;
}

// The pidfd pins whichever process has the pid now. Checking its parent then proves that it is the
// task.
Result<os::Fd> main_process_of(const LiveRun& run) {
  os::Fd handle(static_cast<int>(syscall(SYS_pidfd_open, run.record.main_pid, 0)));
  const std::optional<os::Process> process = os::read_process(run.record.main_pid);
  if (!handle || !process || process->parent != run.record.shim_pid)
    return invalid("Task not running");
  return handle;
}

// The next two functions put the agent's descriptors in `session`, and return the command's.

Result<std::array<os::Fd, 3>> open_terminal(ExecSession& session) {
  const SharedFd master =
      std::make_shared<os::Fd>(TRY(os::open_file("/dev/ptmx", O_RDWR | O_NOCTTY)));
  unlockpt(master->get());
  std::array<os::Fd, 3> theirs;
  for (os::Fd& fd : theirs)
    fd = os::Fd(ioctl(master->get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  session.input = os::Fd(fcntl(master->get(), F_DUPFD_CLOEXEC, 0));
  session.output = os::Fd(fcntl(master->get(), F_DUPFD_CLOEXEC, 0));
  if (!theirs.back() || !session.output) return os::system_error("cannot open a terminal");
  session.resize = [master](int rows, int columns) {
    const winsize size{.ws_row = static_cast<std::uint16_t>(rows),
                       .ws_col = static_cast<std::uint16_t>(columns)};
    ioctl(master->get(), TIOCSWINSZ, &size);
  };
  return theirs;
}

Result<std::array<os::Fd, 3>> open_pipes(ExecSession& session) {
  std::array pipes{TRY(os::make_pipe()), TRY(os::make_pipe()), TRY(os::make_pipe())};
  session.input = std::move(pipes[0].writer);
  session.output = std::move(pipes[1].reader);
  session.errors = std::move(pipes[2].reader);
  return std::array{std::move(pipes[0].reader), std::move(pipes[1].writer),
                    std::move(pipes[2].writer)};
}

Result<int> exit_code_from(int line, const std::string& program) {
  shim::Record record;
  const std::string bytes = TRY(os::read_patiently(line, {5s}));
  if (bytes.size() < sizeof record) return unavailable("the command's shim was killed");
  std::memcpy(&record, bytes.data(), sizeof record);
  if (record.progress == shim::Progress::kExited) return record.exit_code;
  return invalid("{}", start_failure(record, program).reason);
}

}  // namespace

Result<ExecSession> exec_beside_process(const os::Path& shim_program, const LiveRun& run,
                                        const ExecSession::Wish& wish) {
  const os::Fd host = TRY(main_process_of(run));
  shim::Launch launch = TRY(orders_of(run));
  launch.program = wish.command[0];
  launch.arguments = wish.command;
  launch.numbers.is_exec = true;
  launch.numbers.has_terminal = wish.has_terminal;
  if (wish.has_terminal && std::ranges::none_of(launch.environment, [](const std::string& entry) {
        return entry.starts_with("TERM=");
      }))
    launch.environment.emplace_back("TERM=xterm");  // As Docker does.

  ExecSession session;
  const std::array<os::Fd, 3> theirs =
      TRY(wish.has_terminal ? open_terminal(session) : open_pipes(session));
  const os::Fd instructions = TRY(os::file_holding(launch.encode()));
  os::Ends line = TRY(os::make_socket_pair());
  TRY(os::spawn({.arguments = {shim_program, "visit"},
                 .fds = {theirs[0].get(), theirs[1].get(), theirs[2].get(), instructions.get(),
                         host.get(), line.writer.get()},
                 .inherits_environment = false}));
  session.exit_code = [line = SharedFd(std::make_shared<os::Fd>(std::move(line.reader))),
                       program = launch.program] { return exit_code_from(line->get(), program); };
  return session;
}

}  // namespace drover::client
