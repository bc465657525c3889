#include "client/run_files.h"

#include <fcntl.h>
#include <mntent.h>
#include <spawn.h>
#include <sys/mman.h>

#include <array>
#include <csignal>
#include <memory>
#include <thread>

#include "os/cgroup.h"
#include "os/directory.h"
#include "os/processes.h"
#include "os/system.h"

namespace drover::client {
namespace {

constexpr std::string_view kRecord = ".record";
constexpr std::string_view kControl = ".control";

std::string name_of(node::RunId id) { return fmt::format("{}.{}", id.alloc.text(), id.run); }

// Where there is no cgroup, this is how a dead shim's orphans are recognised.
std::string marker_of(node::RunId id) { return "DROVER_RUN_ID=" + name_of(id); }

os::Path find_cgroup_root() {
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  while (const mntent* mount = mounts && geteuid() == 0 ? getmntent(mounts.get()) : nullptr) {
    os::Path root = os::Path(mount->mnt_dir) / "drover.slice";
    if (std::string_view(mount->mnt_type) == "cgroup2" && os::make_directory(root, 0755) &&
        access(root.c_str(), W_OK) == 0) {
      return root;
    }
  }
  return {};
}

// Starts the shim in a session of its own, with `fds` as its descriptors from kLaunchFd up.
Status start_shim(const os::Path& program, std::string run, const std::array<int, 5>& fds) {
  std::vector<os::Fd>
      copies;  // Above the targets, so that no dup2 overwrites a later one's source.
  for (const int fd : fds) {
    if (!copies.emplace_back(fcntl(fd, F_DUPFD_CLOEXEC, shim::kFirstFreeFd)))
      return os::system_error("dup");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
  }
  int target = shim::kLaunchFd;
  for (const os::Fd& copy : copies)
    posix_spawn_file_actions_adddup2(&actions, copy.get(), target++);
  posix_spawn_file_actions_addclosefrom_np(&actions, shim::kFirstFreeFd);
  posix_spawn_file_actions_addchdir_np(&actions, "/");

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  std::string name = "drover-shim";
  const std::array<char*, 3> arguments{name.data(), run.data(), nullptr};
  const int error = posix_spawn(nullptr, program.c_str(), &actions, &attributes, arguments.data(),
                                &arguments.back());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error == 0 ? Status() : os::system_error(program.native());
}

}  // namespace

Result<RunFiles> RunFiles::open(os::Path directory, os::Path shim_program) {
  if (access(shim_program.c_str(), X_OK) != 0) {
    return os::system_error("drover-shim must stand beside drover: " + shim_program.native());
  }
  TRY(os::make_directory(directory, 0700));

  RunFiles files;
  files.directory_ = std::move(directory);
  files.shim_program_ = std::move(shim_program);
  files.cgroup_root_ = find_cgroup_root();
  files.task_open_files_ = os::raise_open_file_limit();
  return files;
}

os::Path RunFiles::path_of(node::RunId id, std::string_view suffix) const {
  return directory_ / name_of(id).append(suffix);
}

std::string RunFiles::cgroup_of(node::RunId id) const {
  return has_cgroups() ? (cgroup_root_ / name_of(id)).native() : "";
}

std::vector<node::RunId> RunFiles::list() const {
  std::vector<node::RunId> runs;
  const auto names =
      os::Directory::open(directory_).and_then([](const os::Directory& d) { return d.list(""); });
  for (const std::string& name : names.value_or(Strings{})) {
    const Strings parts = split(name, ".");
    if (parts.size() != 3 || !name.ends_with(kRecord)) continue;
    const auto alloc = Uuid::parse(parts[0]);
    const auto run = parse_integer<int>(parts[1]);
    if (alloc && run) runs.push_back({*alloc, *run});
  }
  return runs;
}

Result<RunFiles::Spawned> RunFiles::spawn(node::RunId id, Prepared prepared) const {
  shim::Launch& launch = prepared.launch;
  launch.cgroup = cgroup_of(id);
  launch.numbers.open_files = task_open_files_;
  std::erase_if(launch.environment,
                [](const std::string& entry) { return entry.starts_with("DROVER_RUN_ID="); });
  launch.environment.push_back(marker_of(id));
  const os::Fd instructions(memfd_create("launch", MFD_CLOEXEC));
  if (!instructions) return os::system_error("memfd_create");
  TRY(os::write_all(instructions.get(), launch.encode()));

  const os::Fd record = TRY(os::open_file(path_of(id, kRecord), O_RDWR | O_CREAT | O_EXCL));
  TRY(os::write_all(record.get(), std::string(sizeof(shim::Record), '\0')));
  const os::Path fifo = path_of(id, kControl);
  if (mkfifo(fifo.c_str(), 0600) != 0) return os::system_error(fifo.native());
  // Open for writing too, so that the shim sees no end of file while the agent is away.
  const os::Fd commands = TRY(os::open_file(fifo, O_RDWR | O_NONBLOCK));
  os::Fd control = TRY(connect(id));
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return os::system_error("pipe");
  Spawned spawned{std::move(control), os::Fd(ends[0])};
  const os::Fd ready(ends[1]);
  TRY(start_shim(
      shim_program_, name_of(id),
      {instructions.get(), record.get(), commands.get(), ready.get(), prepared.logs.get()}));
  return spawned;
}

Result<os::Fd> RunFiles::connect(node::RunId id) const {
  os::Fd fifo(::open(path_of(id, kControl).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (fifo) return fifo;
  return errno == ENXIO ? not_found("the shim has gone") : os::system_error(name_of(id));
}

Result<shim::Record> RunFiles::read_record(node::RunId id) const {
  shim::Record record;
  const Result<os::Fd> file = os::open_file(path_of(id, kRecord), O_RDONLY);
  if (!file && file.error().code != Error::Code::kNotFound) return Failure(file.error());
  if (file && pread(file->get(), &record, sizeof record, 0) < 0)
    return os::system_error(name_of(id));
  return record;
}

bool RunFiles::kill_remains(node::RunId id) const {
  constexpr int kRounds = 500;
  for (int round = 0; round < kRounds; ++round) {
    os::kill_cgroup(cgroup_of(id));
    const std::vector<os::Process> all = os::all_processes();
    bool found = false;
    for (const os::Process& process : all) {
      if (process.pid == getpid() || !os::has_in_environment(process, marker_of(id))) continue;
      found = true;
      os::signal_process(process, SIGKILL);
      for (const os::Process& child : os::descendants(process.pid, all))
        os::signal_process(child, SIGKILL);
    }
    if (os::remove_cgroup(cgroup_of(id)) && !found) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

void RunFiles::remove(node::RunId id) const {
  unlink(path_of(id, kControl).c_str());
  unlink(path_of(id, kRecord).c_str());
}

}  // namespace drover::client
