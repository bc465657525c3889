#pragma once

#include "protocol/server_host.h"
#include "sim/disk.h"
#include "sim/network.h"
#include "sim/observer.h"

namespace drover::sim {

// Stands in for server/: runs the real protocol::ServerHost on a simulated disk and network.
class ServerAgent final : public Party, protocol::ServerHost::Shell {
 public:
  using Request = std::function<Status(protocol::ServerHost&, Instant now)>;

  ServerAgent(Stage& stage, Network& network, Observer& observer);

  model::ServerConfig config;  // Changes count from the next start.
  Disk disk;

  // Null while it is down, or reloading after a failed commit.
  [[nodiscard]] protocol::ServerHost* host() const { return host_.get(); }
  // As the API would: applies it, and answers once that is stored.
  void request(Request request);

  void opened(const Link& link) override;
  bool received(const Link& link, std::string_view bytes, bool is_repeat) override;
  void closed(const Link& link) override;

 private:
  using SessionId = protocol::ServerHost::SessionId;

  [[nodiscard]] Now now() const override { return {stage().now(), wall_time()}; }
  void tick_within(Duration delay) override { ring_within(delay); }
  void store(const cluster::Counters& counters, const cluster::Changes& changes) override;
  void send(SessionId session, std::string bytes) override;
  void hang_up(SessionId session, const std::string& why) override;
  Status relayed(SessionId, std::string_view) override { return {}; }

  void ring() override;
  void on_start() override;
  void on_crash() override;
  void on_thaw(Duration frozen_for) override { observer_.server_thawed(frozen_for); }
  void step_down();
  void drop_connections();

  Network& network_;
  Observer& observer_;
  std::unique_ptr<protocol::ServerHost> host_;
  std::map<SessionId, Link> links_;
  std::pair<cluster::Counters, cluster::Changes> committing_;
};

}  // namespace drover::sim
