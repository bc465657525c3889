#pragma once

// What the agent and a shim tell each other. A shim outlives the agent that started it, and may
// meet a newer one, so Launch, Record and Command may only grow at their ends.

#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <vector>

namespace drover::shim {

// The descriptors that a shim starts with.
constexpr int kLaunchFd = 3;   // An encoded Launch. It stays open, for exec sessions to copy.
constexpr int kRecordFd = 4;   // A file with room for a Record, so that a full disk cannot lose it.
constexpr int kControlFd = 5;  // A FIFO of Commands. It has a reader exactly while the shim lives.
constexpr int kReadyFd = 6;    // Closed once the Record says whether the task started.
constexpr int kLogsFd = 7;     // The directory for log files.
constexpr int kHeldFd = 8;     // Closed together with kReadyFd.
constexpr int kFirstFreeFd = 9;

// The shim of an exec session, which is a command run beside a task, has the descriptors below
// instead. The command inherits the shim's standard input and output.
constexpr int kHostFd = 4;  // A pidfd of the task's main process, whose exit ends the session.
// A socket, which carries the Record at the end. Closing it ends the session.
constexpr int kLineFd = 5;

// Times are nanoseconds since boot.

enum class Progress : std::uint8_t {
  kUntouched,
  kLaunching,
  kRunning,
  kFailedToStart,
  kExited,
  kVanished,  // The task is known to have ended, but has no exit status.
};
enum class StartStep : std::uint8_t {
  kFork,
  kLimits,
  kUser,
  kDirectory,
  kExec,
  kIsolation,
  kMount,
  kEngine,
  kNetwork,
};

// Text in a Record. What does not fit is cut.
template <std::size_t N>
struct ShortText {
  std::array<char, N> letters{};

  void set(std::string_view text) {
    letters = {};
    text.copy(letters.data(), N - 1);
  }
  [[nodiscard]] std::string get() const { return {letters.data(), strnlen(letters.data(), N)}; }
};

constexpr std::int64_t kRecordVersion = 1;

constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

struct Record {
  Progress progress = Progress::kUntouched;
  std::int32_t shim_pid = 0;  // Pids are only for inspection. The agent never signals one.
  StartStep failed_step = StartStep::kFork;
  std::int32_t error_number = 0;
  std::int32_t exit_code = 0;
  std::int32_t exit_signal = 0;
  std::int64_t ended_at = 0;     // When the last of the task's processes had gone.
  std::int64_t was_stopped = 0;  // Its main process was sent the stop signal.
  std::int32_t main_pid = 0;
  std::int32_t out_of_memory = 0;
  std::int32_t is_removed = 0;  // Whether the container has been removed.
  ShortText<72> container;
  ShortText<1024> detail;  // For a failure, the path that it concerns or the engine's answer.
  std::int64_t version = kRecordVersion;  // It also says which Commands the shim knows.
  // `kill_at` is kNever until the shim is told of a stop, and `signalled_at` until it has sent the
  // stop signal. An older shim leaves both 0.
  std::int64_t kill_at = 0;
  std::int64_t signalled_at = 0;
};

// A shim ignores verbs that it does not know.
enum class Verb : std::uint8_t {
  kStop = 1,
  kSignal = 2,
  kLimit = 3,  // A stop that the next kLimit or kStop replaces, unless its signal has been sent.
};

struct Command {  // Far below PIPE_BUF, so it is written and read whole.
  Verb verb = Verb::kStop;
  std::int32_t signal = 0;  // 0 for the image's own stop signal.
  std::int64_t signal_at = 0;
  std::int64_t kill_at = 0;
  std::int64_t reserved = 0;
};

// A folder or file of the machine, as an isolated task sees it.
struct Mount {
  std::string source;
  std::string target;
  std::string manner;  // Any combination of the letters below.
  std::string masked;  // The folders below the source that must not show, one on each line.

  static constexpr char kReadOnly = 'r';
  static constexpr char kNoPrograms = 'n';
  // The task's own files at the target are overlaid on the source.
  static constexpr char kUnderlay = 'u';
  // Mounts that the host later makes under the source appear in the task.
  static constexpr char kFollows = 'f';
  [[nodiscard]] bool is(char letter) const { return manner.find(letter) != std::string::npos; }
};

struct Limit {
  std::string file;
  std::string value;
};

struct Launch {
  struct Numbers {
    std::uint64_t version = 2;
    std::int64_t grace = 0;  // The grace period of processes that outlive the main one.
    std::int64_t log_file_size = 0;
    std::int64_t log_files = 0;  // 0 discards the output.
    std::int64_t user = -1;      // -1 keeps the agent's.
    std::int64_t group = -1;
    std::int64_t oom_score_adj = 0;
    std::uint64_t open_files = 0;
    std::uint64_t capabilities = 0;  // The capabilities of an isolated task, one bit each.
    std::int32_t stop_signal = 0;    // The stop signal that the image names.
    bool has_own_pids = false;
    bool has_own_ipc = false;
    bool has_terminal = false;
    bool is_exec = false;
  };

  Numbers numbers;
  std::string log_name;

  // For processes.
  std::string program;  // With no slash, it is looked for along PATH.
  std::string directory;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<std::string> groups;
  std::vector<std::string> cores;  // Empty for all.
  std::string cgroup;              // The task's cgroup v2 path. Empty for none.
  std::vector<std::string> older_cgroups;
  std::vector<Limit> limits;
  // Settings for the parent cgroups, in case those must be created again.
  std::vector<Limit> slice_settings;
  std::string memory_events;  // The file that counts kills for lack of memory.
  std::string root;           // Empty for a task that is not isolated.
  // With no `root`, these cover files of the machine, for this task alone.
  std::vector<Mount> mounts;
  std::string network;    // The file of its network namespace. Empty for the machine's own.
  std::string host_name;  // Empty for the machine's own.

  // For a container, which the agent has created.
  std::string engine;
  std::string container;

  // Encodes `numbers` as raw bytes, then each string and each list's length as null-terminated
  // text.
  [[nodiscard]] std::string encode() {
    std::string bytes(reinterpret_cast<const char*>(&numbers), sizeof numbers);
    walk([&](const std::string& text) { bytes += text.substr(0, text.find('\0')) + '\0'; });
    return bytes;
  }

  bool decode(const std::string& bytes) {
    if (bytes.size() < sizeof numbers) return false;
    std::memcpy(&numbers, bytes.data(), sizeof numbers);
    if (numbers.version != Numbers().version) return false;
    std::size_t at = sizeof numbers;
    walk([&](std::string& text) {
      text = at < bytes.size() ? bytes.c_str() + at : "";
      at += text.size() + 1;
    });
    return at >= bytes.size();  // The lists that an older agent lacks are empty.
  }

 private:
  void walk(auto visit) {
    const auto list = [&](auto& items, auto each) {
      std::string length = std::to_string(items.size());
      visit(length);
      items.resize(std::strtoul(length.c_str(), nullptr, 10));
      for (auto& item : items) each(item);
    };
    for (std::string* text :
         {&log_name, &program, &directory, &cgroup, &memory_events, &root, &engine, &container})
      visit(*text);
    for (auto* texts : {&arguments, &environment, &groups, &cores, &older_cgroups})
      list(*texts, visit);
    const auto setting = [&](Limit& limit) {
      visit(limit.file);
      visit(limit.value);
    };
    list(limits, setting);
    list(mounts, [&](Mount& mount) {
      for (std::string* text : {&mount.source, &mount.target, &mount.manner, &mount.masked})
        visit(*text);
    });
    list(slice_settings, setting);
    visit(network);
    visit(host_name);
  }
};

}  // namespace drover::shim
