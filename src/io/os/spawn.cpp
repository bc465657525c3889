#include "io/os/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <mutex>

#include "io/os/system.h"

namespace drover::os {
namespace {

Strings variables_of(const Program& program) {
  StringMap all = program.variables;
  if (program.inherits_environment) all.merge(environment());
  Strings entries;
  for (const auto& [name, value] : all) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

// The children that run() waits for, each with its status once it has been reaped.
struct Awaited {
  std::mutex mutex;
  std::map<pid_t, std::optional<int>> statuses;
};

Awaited& awaited() {
  static Awaited all;
  return all;
}

std::string text_in(const Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return read_patiently(file.get(), {}).value_or("");
}

std::vector<char*> pointers_to(Strings& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Result<pid_t> spawn(const Program& program) {
  const int count = static_cast<int>(program.fds.size());
  std::vector<Fd> copies;  // Above the targets, so that no dup2 overwrites a later one's source.
  for (const int fd : program.fds) {
    if (!copies.emplace_back(fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, count)) && fd >= 0)
      return system_error("dup");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; target < count; ++target) {
    if (copies[target]) {
      posix_spawn_file_actions_adddup2(&actions, copies[target].get(), target);
    } else {
      posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, count);
  if (program.has_own_session) posix_spawn_file_actions_addchdir_np(&actions, "/");

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGDEF | (program.has_own_session ? POSIX_SPAWN_SETSID : 0));

  Strings words = program.arguments;
  Strings variables = variables_of(program);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, words[0].c_str(), &actions, &attributes,
                                 pointers_to(words).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return system_error(words[0]);
  return pid;
}

Failure replace_process(Strings arguments) {
  execvp(arguments[0].c_str(), pointers_to(arguments).data());
  return system_error(arguments[0]);
}

Path program_folder() {
  std::error_code ignored;  // On an error, a later "not found" names the path that was tried.
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

Result<Ends> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_error("pipe");
  return Ends{Fd(ends[0]), Fd(ends[1])};
}

Result<Ends> make_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return system_error("socketpair");
  return Ends{Fd(ends[0]), Fd(ends[1])};
}

Result<Fd> file_holding(std::string_view bytes) {
  Fd file(memfd_create("drover", MFD_CLOEXEC));
  if (!file) return system_error("memfd_create");
  TRY(write_all(file.get(), bytes));
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

Result<std::string> read_patiently(int fd, const Patience& patience) {
  constexpr std::size_t kMost = 1U << 20U;
  std::string bytes;
  std::array<char, 4096> buffer{};
  while (bytes.size() < kMost) {
    TRY(patience.await(fd, POLLIN));
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count == 0) break;
    if (count > 0) bytes.append(buffer.data(), count);
    if (count < 0 && errno != EINTR && errno != EAGAIN) return system_error("read");
  }
  return bytes;
}

Result<std::string> output_of(Program program, const Patience& patience) {
  Ends output = TRY(make_pipe());
  program.fds = {-1, output.writer.get(), STDERR_FILENO};
  const pid_t pid = TRY(spawn(program));
  output.writer.close();
  Result<std::string> text = read_patiently(output.reader.get(), patience);
  kill(pid, SIGKILL);
  waitpid(pid, nullptr, 0);
  return text;
}

void reap_children() {
  const std::scoped_lock lock(awaited().mutex);
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (std::optional<int>* slot = lookup(awaited().statuses, pid)) *slot = status;
  }
}

Result<Finished> run(Program program, std::string_view input, const Patience& patience) {
  const std::array files{TRY(file_holding(input)), TRY(file_holding("")), TRY(file_holding(""))};
  program.fds.insert(program.fds.begin(), {files[0].get(), files[1].get(), files[2].get()});
  program.has_own_session = true;
  std::unique_lock lock(awaited().mutex);
  const pid_t pid = TRY(spawn(program));
  const Fd handle(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  awaited().statuses[pid];
  lock.unlock();
  const Status ended = handle ? patience.await(handle.get(), POLLIN) : system_error("pidfd_open");
  lock.lock();
  std::optional<int> status = awaited().statuses.extract(pid).mapped();
  // Until it is reaped, no other process can have its id.
  if (!status && !ended) killpg(pid, SIGKILL);
  if (!status) waitpid(pid, &status.emplace(-1), WNOHANG);
  lock.unlock();
  TRY(ended);
  return Finished{status == 0, text_in(files[1]), text_in(files[2])};
}

}  // namespace drover::os
