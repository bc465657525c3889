#pragma once

#include <deque>

#include "base/durable/gate.h"
#include "core/node/runner.h"
#include "core/protocol/server_list.h"
#include "model/settings.h"

namespace drover::protocol {

// The node core, with its side of the node protocol: when to dial, to beat and to give a server
// up, and what may be done when. With no server in reach, all work goes on. Owns no clock, socket,
// thread or file, so an agent, the fake fleet and the simulator run this same code.
class NodeHost {
 public:
  // Only carry_out() may call back into the host before it returns, and only to call hear().
  class Shell {
   public:
    virtual ~Shell() = default;
    [[nodiscard]] virtual Now now() const = 0;
    virtual void tick_within(Duration delay) = 0;
    // Writes the changes to the gate, and schedules their commit.
    virtual void store(const node::Runner::Output& output) = 0;
    virtual void carry_out(const node::Effect& effect) = 0;
    // Messages that are sent before the server answers are queued for it.
    virtual void dial(const std::string& server) = 0;
    virtual void send(std::string bytes) = 0;
    virtual void welcomed() = 0;
    virtual void hang_up(const std::string& why) = 0;
    virtual Status relayed(std::string_view bytes) = 0;
  };
  struct Config {
    node::Runner::Config runner;
    std::string secret;
    Strings servers;  // At least one.
    std::string join_token{};
    std::size_t piece_size = model::kPieceSize;  // Only the simulator changes it.
  };

  NodeHost(Config config, std::vector<node::Record> records, std::uint64_t seed,
           durable::Gate& gate, Shell& shell);
  // Adopts what was running, and dials.
  void start();

  [[nodiscard]] const node::Runner& runner() const { return runner_; }
  // Applies a request to the core, and starts on all that follows.
  void change(const std::function<void(node::Runner&, Now)>& request);
  void hear(node::RunId id, const node::RunEvent& event);
  void hear(const node::CheckId& id, node::CheckResult result);
  void hear(Uuid alloc, const node::Rendered& news);
  void hear(Uuid alloc, const node::SetupEvent& event);
  void hear(const node::CallId& id, const node::Reply& reply);
  // Takes no more orders, and stops all work by the usual route.
  void leave(model::Urgency urgency);

  // Holds the error of a failed commit until a later commit succeeds.
  [[nodiscard]] const Status& storable() const { return storable_; }
  void store_failed(const Error& error);
  // Takes the machine's sensed conditions. A failing store also makes the node unfit.
  void sense(model::Conditions conditions);

  [[nodiscard]] bool is_joined() const { return link_ == Link::kJoined; }
  [[nodiscard]] bool knows_several_servers() const { return servers_.size() > 1; }
  void received(std::string_view bytes);
  void disconnect(const std::string& why);
  void relay(std::string bytes) { send(Relayed{std::move(bytes)}); }

  void tick();

 private:
  enum class Link : std::uint8_t { kWaiting, kStoring, kGreeting, kJoined, kLeft };

  [[nodiscard]] bool has_connection() const { return link_ == Link::kGreeting || is_joined(); }
  [[nodiscard]] Duration half_ttl() const { return runner_.membership().heartbeat_ttl / 2; }
  [[nodiscard]] Duration silence_limit() const;
  Now wake_up();
  void connect();
  Status handle(ServerMessage& message, Now now);
  Status take_orders(model::Orders piece, Now now);
  void send_reports();
  void send_description();
  void send(NodeMessage message);
  void flush();
  void release(std::uint64_t attempt, std::vector<model::Report> reports);
  void report_conditions();
  void schedule();

  durable::Gate& gate_;
  Shell& shell_;
  Random random_;
  node::Runner runner_;
  std::string secret_;
  std::string join_token_;
  std::size_t piece_size_;
  ServerList servers_;
  Uuid instance_;
  Status storable_;
  model::Conditions sensed_;
  std::deque<std::vector<node::Effect>> awaiting_store_;
  // Reports are gathered until the next tick, so that only each allocation's latest is sent.
  std::map<Uuid, model::Report> unsent_;
  Instant last_awake_;

  Link link_ = Link::kWaiting;
  std::uint64_t attempt_ = 0;
  LineToServer line_;
  std::deque<model::Report> rest_of_hello_;
  model::Orders orders_so_far_;
  Duration back_off_{};
  Instant next_dial_{};
  Instant next_beat_{};
  Instant last_heard_{};
};

}  // namespace drover::protocol
