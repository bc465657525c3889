#pragma once

#include <deque>

#include "client/alloc_files.h"
#include "client/drivers/raw_exec.h"
#include "client/shims.h"
#include "net/channel.h"
#include "node/runner.h"
#include "protocol/stored.h"
#include "store/committer.h"

namespace drover::client {

// Runs the node core on the loop's thread: stores its changes, carries out its effects, and keeps
// a connection to a server. With no server in reach, all work goes on.
class Client {
 public:
  struct Settings {
    model::Node node;  // As configured; the rest is fingerprinted.
    std::string network_interface;
    os::Path state_dir;
    os::Path alloc_root;
    os::Path shim_program;
    Strings denied_variables;  // Patterns for those of the agent's that tasks must not inherit.
  };
  using Dial = std::function<std::unique_ptr<net::Channel>()>;
  using Done = std::function<void(Status)>;

  static Result<std::unique_ptr<Client>> open(net::Loop& loop, const Settings& settings, Dial dial);
  Client(net::Loop& loop, Host host, std::unique_ptr<store::Store> store,
         protocol::StoredNode stored, RunFiles files, Dial dial);

  [[nodiscard]] const model::Node& node() const { return host_.node; }
  [[nodiscard]] const os::Path& alloc_root() const { return host_.alloc_root; }
  [[nodiscard]] const node::Alloc* find(Uuid alloc) const { return runner_.find(alloc); }
  [[nodiscard]] std::map<std::string, pid_t> shims_of(const node::Alloc& alloc) const;

  // `done` is called once the request is stored and under way.
  void restart(Uuid alloc, std::string_view task, bool all_tasks, Done done);
  void signal(Uuid alloc, std::string_view task, const std::string& signal, Done done);

  // Takes no more orders, stops all work by the usual route, and calls `done` after the last exit.
  void stop_everything(model::Urgency urgency, net::Callback done);

 private:
  [[nodiscard]] node::Now now() const;
  void recover();
  void connect();
  void disconnect();
  void receive(const std::string& bytes);
  void hear(node::RunId id, const node::RunEvent& event);
  void answer(const Status& status, Done done);
  void flush();
  void carry_out(const node::Effect& effect);
  void tidy(std::function<Status()> chore);
  void store_failed(const Error& error);

  Host host_;
  protocol::BootClock clock_;
  node::Runner runner_;
  Dial dial_;
  std::unique_ptr<net::Channel> server_;
  std::deque<std::vector<node::Effect>> awaiting_store_;
  Status storable_;
  net::Callback on_all_stopped_;
  bool leaving_ = false;
  net::Timer deadline_;
  net::Timer redial_;
  net::Worker janitor_;
  Shims shims_;
  store::Committer committer_;
};

}  // namespace drover::client
