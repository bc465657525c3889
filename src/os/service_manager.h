#pragma once

#include <string>
#include <string_view>

namespace drover::os {

// Tells systemd how the service stands, if it has asked to be told.
class ServiceManager {
 public:
  // Takes its address out of the environment, so that no task inherits it. Requires: no other
  // thread.
  ServiceManager();

  void say_ready() const { say("READY=1"); }
  void say_stopping() const { say("STOPPING=1"); }

 private:
  void say(std::string_view state) const;

  std::string address_;
};

}  // namespace drover::os
