#pragma once

#include "base/durable/tenure.h"
#include "core/protocol/replica.h"
#include "core/protocol/server_host.h"
#include "programs/sim/disk.h"
#include "programs/sim/network.h"
#include "programs/sim/observer.h"

namespace drover::sim {

class Servers;

// Stands in for server/: runs the real protocol::ServerHost on a simulated disk and network.
class ServerAgent final : public AgentProcess, protocol::ServerHost::Shell {
 public:
  using Request = std::function<Status(protocol::ServerHost&, Instant now)>;

  ServerAgent(Stage& stage, std::string name, Servers& servers, Network& network,
              Observer& observer);

  const model::ServerConfig& config;
  Disk disk;

  // Null while it is down, follows, or reloads after a failed commit.
  [[nodiscard]] protocol::ServerHost* host() const { return host_.get(); }
  // Applies a request as the API would, and answers once its changes are stored.
  void request(Request request);
  // As `operator snapshot save` and `restore`, for a lone server. Its agent is then running.
  void save_snapshot() { snapshot_ = disk.rows(); }
  Status restore_snapshot();

  [[nodiscard]] Instant last_trouble() const override;

  void opened(const Link& link) override;
  bool received(const Link& link, std::string_view bytes, bool is_repeat) override;
  void closed(const Link& link) override;

 private:
  using SessionId = protocol::ServerHost::SessionId;

  [[nodiscard]] Now now() const override { return {stage().now(), wall_time()}; }
  bool leads() override { return !tenure_ || tenure_->holds(stage().now()); }
  void tick_within(Duration delay) override { ring_within(delay); }
  void store(const cluster::Counters& counters, cluster::Changes changes) override;
  void send(SessionId session, std::string bytes) override;
  void hang_up(SessionId session, const std::string& why) override;
  Status relayed(SessionId, std::string_view) override { return {}; }
  void work_apart(std::function<std::function<void()>()> work) override { after(0s, work()); }

  void ring() override;
  void on_start() override;
  void on_crash() override;
  void on_thaw(Duration frozen_for) override;
  [[nodiscard]] bool is_current() const;
  [[nodiscard]] bool holds_lease() const;
  void pulse();
  void catch_up();
  void take_lead(cluster::State state);
  void step_down();
  void drop_connections();

  Servers& servers_;
  Network& network_;
  Observer& observer_;
  std::unique_ptr<protocol::ServerHost> host_;
  std::map<SessionId, Link> links_;
  std::pair<cluster::Counters, cluster::Changes> committing_;

  durable::Rows snapshot_;

  // The members below are used only when there are several servers.
  std::optional<durable::Tenure> tenure_;
  std::uint64_t term_ = 0;
  protocol::Replica replica_;
  std::size_t followed_ = 0;  // How many of the journal's entries have been applied.
};

}  // namespace drover::sim
