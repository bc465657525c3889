#include "io/os/log.h"

#include <array>
#include <cstdio>
#include <list>
#include <mutex>

#include "base/json_writer.h"
#include "base/text.h"
#include "io/os/system.h"

namespace drover::log {

namespace {

constexpr std::array<std::string_view, 5> kLevelNames{"debug", "info", "warn", "error", "off"};

struct Logger {
  std::mutex mutex;
  Level level = Level::kInfo;
  bool is_json = false;
  std::list<std::pair<Level, Output>> outputs;
};

Logger& logger() {
  static Logger instance;
  return instance;
}

// As in "2026-01-02T03:04:05.678Z".
std::string time_text(Instant time, int digits) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{}.{}Z", trim(format_instant(second), "Z"),
                     fmt::format("{:09}", (time - second).count()).substr(0, digits));
}

}  // namespace

Result<Level> level_named(std::string_view name) {
  const std::string lower = ascii_lower(name);
  if (lower == "trace") return Level::kDebug;
  if (lower == "warning") return Level::kWarn;
  for (std::size_t i = 0; i < kLevelNames.size(); ++i) {
    if (lower == kLevelNames.at(i)) return static_cast<Level>(i);
  }
  return invalid("unknown log level {}: use trace, debug, info, warn, error or off", quote(name));
}

std::string Entry::line(bool as_json) const {
  const std::string_view name = kLevelNames.at(static_cast<std::size_t>(level));
  if (!as_json)
    return fmt::format("{} [{}] {}\n", time_text(time, 3), level == Level::kWarn ? "warning" : name,
                       message);
  return json_object([&](JsonWriter& out) {
           out.field("@timestamp", time_text(time, 6))
               .field("@level", name)
               .field("@message", message);
         }) +
         "\n";
}

std::shared_ptr<void> add_output(Level level, Output output) {
  const std::scoped_lock lock(logger().mutex);
  const auto place = logger().outputs.emplace(logger().outputs.end(), level, std::move(output));
  return {&*place, [place](const void*) {
            const std::scoped_lock held(logger().mutex);
            logger().outputs.erase(place);
          }};
}

Status start(std::string_view level, bool as_json) {
  const Level lowest = TRY(level_named(level));
  const std::scoped_lock lock(logger().mutex);
  logger().level = lowest;
  logger().is_json = as_json;
  return {};
}

bool is_json() {
  const std::scoped_lock lock(logger().mutex);
  return logger().is_json;
}

void write(Level level, std::string_view message) {
  const std::scoped_lock lock(logger().mutex);
  const Entry entry{os::wall_time(), level, message};
  if (level >= logger().level) {
    const std::string line = entry.line(logger().is_json);
    std::fwrite(line.data(), 1, line.size(), stderr);
  }
  for (const auto& [lowest, output] : logger().outputs) {
    if (level >= lowest) output(entry);
  }
}

}  // namespace drover::log
