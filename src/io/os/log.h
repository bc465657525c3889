#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "base/result.h"

namespace drover::log {

enum class Level : std::uint8_t { kDebug, kInfo, kWarn, kError };

// Logs to standard error from `level` up: trace, debug, info, warn, error or off, in any case.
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
