#pragma once

#include "programs/sim/disk.h"
#include "programs/sim/network.h"
#include "programs/sim/servers.h"
#include "programs/sim/task_services.h"

namespace drover::sim {

// Stands in for client/: runs the real protocol::NodeHost on a simulated machine, disk and network.
class NodeAgent final : public AgentProcess, protocol::NodeHost::Shell {
 public:
  NodeAgent(model::Node node, Servers& servers, Network& network, Vault& vault, Observer& observer);

  node::Runner::Config config;  // Changes take effect at the agent's next start.
  Disk disk;
  Machine machine;

  [[nodiscard]] Uuid id() const { return config.node.id; }
  [[nodiscard]] protocol::NodeHost* host() const { return host_.get(); }  // Null while it is down.
  [[nodiscard]] Now now() const override {
    return {stage().now() + machine.steady_offset, wall_time()};
  }

  [[nodiscard]] bool has_power() const override { return has_power_; }
  // Ends the agent and every process, with no word to the server.
  void power_off();
  void power_on();
  // Simulates a termination notice. Unless it is withdrawn, the machine powers off at its deadline.
  void give_notice(std::optional<Duration> time_left);
  void withdraw_notice();
  // Stops its work in good order, and then powers off.
  void shut_down();

  bool received(const Link& link, std::string_view bytes, bool is_repeat) override;
  void closed(const Link& link) override;

 private:
  void tick_within(Duration delay) override { ring_within(delay); }
  void store(const node::Runner::Output& output) override;
  void carry_out(const node::Effect& effect) override;
  void dial(const std::string& server) override {
    link_ = network_.open(*this, servers_.named(server));
  }
  void send(std::string bytes) override;
  void welcomed() override { stage().whisper("{} has joined", name()); }
  void hang_up(const std::string& why) override;
  Status relayed(std::string_view) override { return {}; }

  void ring() override { host_->tick(); }
  void on_start() override;
  void on_crash() override;
  void clear_ownerless();
  void poll_notices();
  void await_shutdown();
  void hear(node::RunId id, const node::RunEvent& event);
  void commit_failed(durable::Batch batch);

  Servers& servers_;
  Network& network_;
  Vault& vault_;
  Observer& observer_;
  std::unique_ptr<protocol::NodeHost> host_;
  std::unique_ptr<TaskServices> services_;
  Link link_;  // Its id is 0 when there is none.
  bool has_power_ = true;
  struct Notice {
    std::string id;
    std::optional<Instant> ends_at;
  };
  std::optional<Notice> notice_;
  int notices_given_ = 0;
};

}  // namespace drover::sim
