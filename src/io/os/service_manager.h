#pragma once

#include <string>
#include <string_view>

#include "base/time.h"

namespace drover::os {

// Tells systemd how the service stands, if it has asked to be told.
class ServiceManager {
 public:
  // Takes its address out of the environment, so that no task inherits it. Requires: no other
  // thread.
  ServiceManager();

  void say_ready() const { say("READY=1"); }
  void say_stopping() const { say("STOPPING=1"); }
  // Lets the stop take this much longer, whatever the unit's TimeoutStopSec.
  void ask_for_time(Duration time) const;
  // Whether it is stopping the whole machine. Blocks for a moment.
  [[nodiscard]] bool is_shutting_down() const;

 private:
  void say(std::string_view state) const;

  std::string address_;
};

}  // namespace drover::os
