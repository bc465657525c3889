#pragma once

#include "core/node/effects.h"
#include "io/net/http_client.h"
#include "io/os/flag.h"

namespace drover::client {

// Runs health checks at their intervals. An attempt that outlasts its interval delays the next.
class Checker {
 public:
  using Done = std::function<void(node::CheckResult)>;
  using RunScript = std::function<void(const node::RunScript&, Done)>;
  using Listener = std::function<void(const node::CheckId&, node::CheckResult)>;

  // Gives a script's words with each `${...}` filled in from its task's whole environment.
  using FillIn = std::function<void(const node::RunScript&, std::function<void(Strings)>)>;

  Checker(net::Loop& loop, RunScript run_script, FillIn fill_in, Listener listener)
      : loop_(loop),
        run_script_(std::move(run_script)),
        fill_in_(std::move(fill_in)),
        listener_(std::move(listener)),
        grpc_calls_(loop) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker() { is_closing_.raise(); }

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
    bool lacks_values = false;  // Its request refers to what only its task's env files have.
    net::Timer timer;
  };

  void try_after(Duration delay, const std::shared_ptr<Check>& check);
  void attempt(const std::shared_ptr<Check>& check);
  void fill_in_request(const std::shared_ptr<Check>& check);
  Status try_over_network(const std::shared_ptr<Check>& running,
                          const std::function<void(Result<node::CheckResult>)>& done);
  void send_request(const std::shared_ptr<Check>& check, net::Origin origin, net::Request request,
                    int redirects_left, const std::function<void(Result<node::CheckResult>)>& done);

  net::Loop& loop_;
  RunScript run_script_;
  FillIn fill_in_;
  Listener listener_;
  std::map<Uuid, std::map<node::CheckId, std::shared_ptr<Check>>> checks_;  // By allocation.
  os::Flag is_closing_;
  net::BlockingTasks grpc_calls_;
};

}  // namespace drover::client
