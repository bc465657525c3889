#pragma once

// All that the agent and a shim share. A shim outlives the agent that started it, and may meet a
// newer one, so Record and Command may only grow at their ends.

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace drover::shim {

// The descriptors that a shim starts with.
constexpr int kLaunchFd = 3;   // An encoded Launch.
constexpr int kRecordFd = 4;   // A file with room for a Record, so that a full disk cannot lose it.
constexpr int kControlFd = 5;  // A FIFO of Commands. It has a reader exactly while the shim lives.
constexpr int kReadyFd = 6;    // Closed once the Record says whether the task started.
constexpr int kLogsFd = 7;     // The directory for log files.
constexpr int kFirstFreeFd = 8;

// Times are nanoseconds since boot.

enum class Progress : std::uint8_t { kUntouched, kLaunching, kRunning, kFailedToStart, kExited };
enum class StartStep : std::uint8_t { kFork, kLimits, kUser, kDirectory, kExec };

struct Record {
  Progress progress = Progress::kUntouched;
  std::int32_t shim_pid = 0;  // Only for reading usage. The agent signals no pid.
  StartStep failed_step = StartStep::kFork;
  std::int32_t error_number = 0;
  std::int32_t exit_code = 0;
  std::int32_t exit_signal = 0;
  std::int64_t ended_at = 0;     // When the last of the task's processes had gone.
  std::int64_t was_stopped = 0;  // Its main process was sent the stop signal.
};

enum class Verb : std::uint8_t { kStop = 1, kSignal = 2 };

struct Command {  // Far below PIPE_BUF, so it is written and read whole.
  Verb verb = Verb::kStop;
  std::int32_t signal = 0;
  std::int64_t signal_at = 0;
  std::int64_t kill_at = 0;
  std::int64_t reserved = 0;
};

struct Launch {
  struct Numbers {
    std::uint64_t version = 1;
    std::int64_t grace = 0;  // For what outlives the main process.
    std::int64_t log_file_size = 0;
    std::int64_t log_files = 0;  // 0 discards the output.
    std::int64_t user = -1;      // -1 keeps the agent's.
    std::int64_t group = -1;
    std::int64_t oom_score_adj = 0;
    std::uint64_t open_files = 0;
  };

  Numbers numbers;
  std::string program;
  std::string directory;
  std::string log_name;
  std::string cgroup;  // Empty for none.
  std::vector<std::string> groups;
  std::vector<std::string> cores;  // Empty for all.
  std::vector<std::string> arguments;
  std::vector<std::string> environment;

  // The numbers, then each text after a letter that says what it is, and before a null.
  [[nodiscard]] std::string encode() const {
    std::string bytes(reinterpret_cast<const char*>(&numbers), sizeof numbers);
    const auto add = [&](char letter, const std::string& text) {
      bytes += letter + text.substr(0, text.find('\0')) + '\0';
    };
    add('p', program);
    add('d', directory);
    add('l', log_name);
    add('c', cgroup);
    for (const std::string& text : groups) add('g', text);
    for (const std::string& text : cores) add('k', text);
    for (const std::string& text : arguments) add('a', text);
    for (const std::string& text : environment) add('e', text);
    return bytes;
  }

  bool decode(const std::string& bytes) {
    if (bytes.size() < sizeof numbers) return false;
    std::memcpy(&numbers, bytes.data(), sizeof numbers);
    for (std::size_t at = sizeof numbers; at < bytes.size();) {
      const char letter = bytes[at];
      const std::string text = bytes.c_str() + at + 1;
      at += text.size() + 2;
      if (letter == 'p') program = text;
      if (letter == 'd') directory = text;
      if (letter == 'l') log_name = text;
      if (letter == 'c') cgroup = text;
      if (letter == 'g') groups.push_back(text);
      if (letter == 'k') cores.push_back(text);
      if (letter == 'a') arguments.push_back(text);
      if (letter == 'e') environment.push_back(text);
    }
    return numbers.version == Numbers().version;
  }
};

}  // namespace drover::shim
