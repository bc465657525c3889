#include "io/os/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <atomic>

#include "base/json_writer.h"
#include "base/text.h"

namespace drover::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("drover", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return instance;
}

std::atomic<bool>& writes_json() {
  static std::atomic<bool> flag;
  return flag;
}

}  // namespace

Status start(std::string_view level, bool as_json) {
  const std::string name = ascii_lower(level);
  const spdlog::level::level_enum lowest = spdlog::level::from_str(name);
  if (lowest == spdlog::level::off && name != "off") {
    return invalid("unknown log level {}: use trace, debug, info, warn, error or off",
                   quote(level));
  }
  logger().set_level(lowest);
  writes_json() = as_json;
  // The keys are those of Nomad's logs.
  logger().set_pattern(
      as_json ? R"({"@timestamp":"%Y-%m-%dT%H:%M:%S.%fZ",%v})" : "%Y-%m-%dT%H:%M:%S.%eZ [%l] %v",
      spdlog::pattern_time_type::utc);
  return {};
}

bool is_json() { return writes_json(); }

void write(Level level, std::string_view message) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  constexpr std::array kNames{"debug", "info", "warn", "error"};
  const auto rank = static_cast<std::size_t>(level);
  if (!logger().should_log(kLevels.at(rank))) return;
  JsonWriter fields;
  if (writes_json()) fields.field("@level", kNames.at(rank)).field("@message", message);
  logger().log(kLevels.at(rank), writes_json() ? fields.take() : std::string(message));
}

}  // namespace drover::log
