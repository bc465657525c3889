#pragma once

#include <string>
#include <string_view>

#include "base/time.h"

namespace drover::os {

// Reports the service's state to systemd, if systemd has asked for notifications.
class ServiceManager {
 public:
  // Removes systemd's socket address from the environment, so that no task inherits it. Requires:
  // no other thread is running.
  ServiceManager();

  void say_ready() const { say("READY=1"); }
  void say_stopping() const { say("STOPPING=1"); }
  // Lets the stop take this much longer, whatever the unit's TimeoutStopSec.
  void ask_for_time(Duration time) const;
  // Whether systemd is shutting the whole machine down. Blocks briefly.
  [[nodiscard]] bool is_shutting_down() const;

 private:
  void say(std::string_view state) const;

  std::string address_;
};

}  // namespace drover::os
