#pragma once

#include <memory>

#include "cluster/cluster.h"
#include "node/runner.h"
#include "protocol/messages.h"
#include "protocol/rows.h"
#include "scenarios/machine.h"

namespace drover::testing {

// The real cores, with the real messages and stored encoding, on one pretend machine.
class World {
 public:
  World();

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] cluster::Cluster& cluster() const { return *cluster_; }
  [[nodiscard]] node::Runner& runner() const { return *runner_; }
  [[nodiscard]] node::Now node_time() const { return {now_, now_}; }
  Machine& machine() { return machine_; }
  model::Node& node() { return node_; }  // Changes count from the next start_agent().

  void say(const std::string& line);
  std::string take_transcript() { return std::exchange(transcript_, ""); }

  // From what is stored alone.
  void start_agent();
  void crash_agent();
  void lose_node_store() { node_rows_.clear(); }
  void settle();
  void advance(Duration time);

 private:
  bool flush_cluster();
  bool flush_node();
  void tell_server(const protocol::NodeMessage& message);

  Instant now_;
  std::uint64_t seed_ = 0;
  std::string transcript_;
  model::Node node_;
  Machine machine_;
  protocol::Rows server_rows_;
  protocol::Rows node_rows_;
  std::unique_ptr<cluster::Cluster> cluster_;
  std::unique_ptr<node::Runner> runner_;
};

}  // namespace drover::testing
