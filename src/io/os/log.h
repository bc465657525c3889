#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <memory>

#include "base/result.h"
#include "base/time.h"

namespace drover::log {

enum class Level : std::uint8_t { kDebug, kInfo, kWarn, kError, kOff };

// From trace, debug, info, warn, error or off, in any case.
Result<Level> level_named(std::string_view name);

struct Entry {
  Instant time;
  Level level;
  std::string_view message;

  // With its line break. As JSON, it has the keys of Nomad's logs.
  [[nodiscard]] std::string line(bool as_json) const;
};

// It is called on any thread, one entry at a time, and must not log.
using Output = std::function<void(const Entry&)>;
// Gives `output` the entries from `level` up, for as long as the result is kept.
[[nodiscard]] std::shared_ptr<void> add_output(Level level, Output output);

// Logs to standard error from `level` up.
Status start(std::string_view level, bool as_json = false);
[[nodiscard]] bool is_json();
void write(Level level, std::string_view message);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kDebug, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kInfo, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kWarn, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kError, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace drover::log
