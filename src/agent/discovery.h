#pragma once

#include <map>
#include <memory>
#include <string>

#include "io/net/channel.h"
#include "io/net/loop.h"
#include "io/os/files.h"
#include "io/os/flag.h"

namespace drover::agent {

// Whether an entry of `retry_join` says how to find servers, as "provider=aws ..." and "exec=..."
// do.
bool is_discovery(std::string_view entry);
Status check_discovery(const std::string& entry);

// Finds servers by such entries, off the loop, and again whenever all that it found have been
// tried.
class Discovery {
 public:
  using Dial = std::function<std::unique_ptr<net::Channel>(const std::string& address)>;

  // An entry is looked up once in `interval` at most.
  Discovery(net::Loop& loop, Duration interval, Dial dial)
      : loop_(loop), interval_(interval), dial_(std::move(dial)), lookups_(loop) {}
  Discovery(const Discovery&) = delete;
  Discovery& operator=(const Discovery&) = delete;
  ~Discovery() { is_closing_.raise(); }

  // Dials the entry's next server. With none, the channel closes at once and says why.
  std::unique_ptr<net::Channel> dial(const std::string& entry);

 private:
  struct Found {
    Strings addresses;
    std::size_t tried = 0;
    std::string trouble = "it is being looked up";
    Duration next_lookup{};
  };

  void look_up(const std::string& entry);

  net::Loop& loop_;
  Duration interval_;
  Dial dial_;
  std::map<std::string, Found> found_;
  os::Flag is_closing_;
  net::BlockingTasks lookups_;
};

}  // namespace drover::agent
