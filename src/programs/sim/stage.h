#pragma once

#include <fmt/format.h>

#include <utility>

#include "base/random.h"
#include "programs/sim/timeline.h"

namespace drover::sim {

// What all parts of one simulated world share: its time, its random numbers and its transcript.
class Stage {
 public:
  enum class Detail : std::uint8_t { kNone, kStory, kAll };

  Timeline timeline;
  Random random{1};
  Detail detail = Detail::kStory;

  [[nodiscard]] Instant now() const { return timeline.now(); }
  bool happens(int percent) { return percent > 0 && random.below(100) < percent; }
  Duration up_to(Duration most) { return Duration(random.below(most.count())); }

  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    if (detail >= Detail::kStory) write(fmt::format(format, std::forward<Args>(args)...));
  }
  template <class... Args>
  void whisper(fmt::format_string<Args...> format, Args&&... args) {
    if (detail == Detail::kAll) write(fmt::format(format, std::forward<Args>(args)...));
  }
  std::string take_transcript() { return std::exchange(transcript_, ""); }

  static std::string text_of(Duration span) {
    return format_duration(std::chrono::round<std::chrono::milliseconds>(span));
  }
  static std::string text_of(Instant moment) { return text_of(moment - Timeline::kBeginning); }

 private:
  void write(std::string_view line) {
    transcript_ += fmt::format("t={} {}\n", text_of(now()), line);
  }

  std::string transcript_;
};

}  // namespace drover::sim
