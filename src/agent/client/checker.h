#pragma once

#include "core/node/effects.h"
#include "io/net/http_client.h"

namespace drover::client {

// Runs health checks at their intervals. An attempt that outlasts its interval delays the next.
class Checker {
 public:
  using Done = std::function<void(node::CheckResult)>;
  using RunScript = std::function<void(const node::RunScript&, Done)>;
  using Listener = std::function<void(const node::CheckId&, node::CheckResult)>;

  Checker(net::Loop& loop, RunScript run_script, Listener listener)
      : loop_(loop), run_script_(std::move(run_script)), listener_(std::move(listener)) {}

  // Applies an allocation's list of checks. A check that is already running keeps its schedule.
  void obey(const node::RunChecks& order);

 private:
  struct Check {
    explicit Check(net::Loop& loop) : timer(loop) {}
    node::CheckId id;
    Duration interval{};
    std::shared_ptr<const node::CheckTarget> target;  // Null for a script.
    net::HttpClient::Ticket under_way;
    node::RunScript script;
    net::Timer timer;
  };

  void try_after(Duration delay, const std::shared_ptr<Check>& check);
  void attempt(const std::shared_ptr<Check>& check);

  net::Loop& loop_;
  RunScript run_script_;
  Listener listener_;
  std::map<Uuid, std::map<node::CheckId, std::shared_ptr<Check>>> checks_;  // By allocation.
};

}  // namespace drover::client
