#include "agent/drivers/exec.h"

#include <fcntl.h>
#include <sys/mount.h>

#include <algorithm>

#include "agent/drivers/task/names.h"
#include "formats/drivers/capabilities.h"
#include "formats/drivers/exec.h"
#include "io/os/system.h"

namespace drover::client {
namespace {

namespace files = std::filesystem;
using shim::Mount;

StringMap usual_system_folders() {
  StringMap folders;
  for (const char* path : {"/bin", "/etc", "/lib", "/lib32", "/lib64", "/sbin", "/usr",
                           "/run/resolvconf", "/run/systemd/resolve"})
    folders[path] = path;
  return folders;
}

std::uint64_t bits_of(const Strings& capabilities) {
  const Strings& all = formats::capability_names();
  std::uint64_t bits = 0;
  for (std::size_t number = 0; number < all.size(); ++number) {
    if (std::ranges::count(capabilities, all[number]) > 0) bits |= std::uint64_t{1} << number;
  }
  return bits;
}

bool shows_processes(const Mount& mount) {
  std::error_code ignored;
  const os::Path source = files::canonical(mount.source, ignored);
  return source == "/" || source == "/proc";
}

// Picks a random gid, because the kernel lets a process inspect another through /proc only if their
// groups match too.
std::int64_t group_of_its_own() {
  constexpr std::uint64_t kFirst = 0x7000'0000;
  constexpr std::uint64_t kCount = 0x0800'0000;
  return static_cast<std::int64_t>(kFirst + (os::random_seed() % kCount));
}

}  // namespace

Exec::Exec(const Machine& machine, formats::ExecPlugin plugin, StringMap system_folders,
           std::vector<os::Path> own_folders)
    : ProcessDriver(machine),
      plugin_(std::move(plugin)),
      system_folders_(system_folders.empty() ? usual_system_folders() : std::move(system_folders)),
      own_folders_(std::move(own_folders)) {}

void Exec::offer(net::Loop&, const DriverHost&) {
  if (geteuid() != 0 || !may_mount()) {
    ailment_ = "the agent must run as root, and be allowed to mount";
  } else if (mount_setattr(-1, "", 0, nullptr, 0) != 0 && errno == ENOSYS) {
    ailment_ = "it needs Linux 5.12 or newer";
  }
}

StringMap Exec::attributes() const {
  return ailment_.empty() ? StringMap{{"driver.exec", "1"}} : StringMap{};
}

Result<TaskSetup> Exec::setup(const model::Task& task, const Json&) const {
  // TMPDIR is not inherited, because the agent's path would not exist in the task's root.
  return setup_for(View::kOwnRoot, task.user.empty() ? "nobody" : task.user, {"TMPDIR"});
}

// Recreates a top-level link in the task's root, such as /bin, which leads into /usr on most
// machines. Returns false if the path must be mounted instead.
bool Exec::copy_link(const TaskFolder& folder, const os::Path& source,
                     const os::Path& target) const {
  std::error_code error;
  const os::Path link = files::read_symlink(source, error);
  if (error || source != target || source.parent_path() != "/") return false;
  const std::string top = "/" / *link.relative_path().begin();
  const std::string* bound = lookup(system_folders_, top);
  const Result<os::Fd> root = folder.root().open_file(folder.own(), O_PATH | O_DIRECTORY);
  if (bound == nullptr || *bound != top || !root) return false;
  const std::string name = source.filename();
  unlinkat(root->get(), name.c_str(), 0);
  return symlinkat(link.c_str(), root->get(), name.c_str()) == 0;
}

Mount Exec::mount_of(const std::string& source, std::string target, std::string manner) const {
  std::error_code error;
  const os::Path real = files::canonical(source, error);
  Strings masked;
  for (const os::Path& folder : own_folders_) {
    const os::Path below = folder.lexically_relative(real);
    if (!error && !below.empty() && *below.begin() != ".." && files::exists(folder, error))
      masked.push_back(below);
  }
  std::ranges::sort(masked, std::greater());  // A folder is masked before the one that holds it.
  return {source, std::move(target), std::move(manner), join(masked, "\n")};
}

Result<shim::Launch> Exec::prepare(const Start& start, const Json& shaped, Limits limits) {
  const auto config = formats::ExecConfig::read(shaped);
  limits.pids = TRY(pids_limit_of(config.pids_limit, plugin_.pids_limit));
  shim::Launch launch = launch_for(start, config, limits, "/");
  const auto is_private = [](const std::string& mode, const std::string& usual) {
    return (mode.empty() ? usual : mode) == "private";
  };
  launch.numbers.has_own_pids = is_private(config.pid_mode, plugin_.default_pid_mode);
  launch.numbers.has_own_ipc = is_private(config.ipc_mode, plugin_.default_ipc_mode);
  launch.numbers.capabilities =
      bits_of(TRY(capabilities_of(config.cap_add, config.cap_drop, {}, plugin_.allow_caps)));
  launch.root = start.folder.alloc_dir() / start.folder.own();

  for (const auto& [source, target] : system_folders_) {
    std::error_code ignored;
    if (files::exists(source, ignored) && !copy_link(start.folder, source, target))
      launch.mounts.push_back(mount_of(source, "/" + std::string(trim(target, "/")),
                                       {Mount::kReadOnly, Mount::kUnderlay}));
  }
  std::ranges::sort(launch.mounts, {}, &Mount::target);
  launch.mounts.push_back({"/sys", "/sys", {Mount::kReadOnly, Mount::kNoPrograms}, ""});
  TRY(add_names(start, launch));
  launch.mounts.push_back({start.folder.alloc_dir() / "alloc", "/alloc", "", ""});
  for (HostMount& volume : TRY(volume_mounts_of(start))) {
    std::string manner(volume.read_only ? 1 : 0, Mount::kReadOnly);
    if (volume.block->propagation_mode == "host-to-task") manner += Mount::kFollows;
    launch.mounts.push_back(mount_of(volume.source, std::move(volume.target), std::move(manner)));
    launch.mounts.back().source = volume.pinned;
  }
  if (!launch.numbers.has_own_pids || std::ranges::any_of(launch.mounts, shows_processes)) {
    if ((launch.numbers.capabilities & bits_of({"setgid"})) != 0)
      return invalid(
          R"(setgid cannot go with pid_mode "host" or the machine's /proc: it would open other tasks' secrets)");
    launch.numbers.group = group_of_its_own();
  }
  return launch;
}

}  // namespace drover::client
