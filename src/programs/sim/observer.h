#pragma once

#include "base/durable/rows.h"
#include "core/cluster/kernel/cluster.h"
#include "programs/sim/machine.h"

namespace drover::sim {

class NodeAgent;

// Hears of all that happens in a world, as it happens.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void server_loaded(const cluster::Cluster& cluster) = 0;
  // The server's disk has been replaced by `state`, from a snapshot.
  virtual void server_restored(const cluster::State& state) = 0;
  virtual void server_stepped(const cluster::Cluster& cluster) = 0;
  virtual void server_thawed(Duration frozen_for) = 0;
  // The server has sent a node a message, or a user an answer.
  virtual void server_spoke(const std::string& server, bool is_current) = 0;
  virtual void server_heard(const std::string& node) = 0;
  // Between a node and a server, in either direction.
  virtual void message_sent(std::size_t size) = 0;
  // server_decided() is called when changes are handed to the disk, and server_stored() once they
  // are on it.
  virtual void server_decided(const cluster::Changes& changes) = 0;
  virtual void server_stored(const cluster::Counters& counters,
                             const cluster::Changes& changes) = 0;
  // A user has been told that the state up to this index is stored.
  virtual void server_acknowledged(model::Index index) = 0;

  virtual void node_stored(const NodeAgent& node, const durable::Batch& batch) = 0;
  virtual void machine_warned(const NodeAgent& node) = 0;
  // The machine powers off, after its own shutdown or after a notice that was given at `warned_at`.
  virtual void machine_ends(const NodeAgent& node, std::optional<Instant> warned_at) = 0;
  virtual void files_deleted(const NodeAgent& node, Uuid alloc) = 0;
  virtual void stage_changes(const NodeAgent& node, Uuid alloc, node::SetupStage stage,
                             bool is_made) = 0;
  virtual void process_did(const NodeAgent& node, const Process& process,
                           Machine::Happening happening) = 0;
};

}  // namespace drover::sim
