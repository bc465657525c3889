#include "os/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "base/text.h"

namespace drover::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("drover", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return instance;
}

}  // namespace

Status start(std::string_view level) {
  const std::string name = ascii_lower(level);
  const spdlog::level::level_enum lowest = spdlog::level::from_str(name);
  if (lowest == spdlog::level::off && name != "off") {
    return invalid("unknown log level {}: use trace, debug, info, warn, error or off",
                   quote(level));
  }
  logger().set_level(lowest);
  logger().set_pattern("%Y-%m-%dT%H:%M:%S.%eZ [%l] %v", spdlog::pattern_time_type::utc);
  return {};
}

void write(Level level, std::string_view message) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                               spdlog::level::err};
  logger().log(kLevels.at(static_cast<std::size_t>(level)), message);
}

}  // namespace drover::log
