#pragma once
#include "base/result.h"
#include "core/cluster/kernel/record.h"
#include "model/orders.h"

namespace drover::cluster {

class Cluster;

// What a step has decided.
struct Output {
  Counters counters;
  Changes changes;
  std::map<Uuid, model::Orders> orders;  // By node. Send them only once `changes` are durable.
};

// The nodes that are not down, and have not been heard from for this long.
using SilentFor = std::function<std::vector<Uuid>(Duration)>;

// What only the shell knows at a step.
struct Circumstances {
  const SilentFor& silent_for;
  bool with_large = true;  // If false, passes over large jobs are left for later.
};

// What a feature keeps in memory, and its work that no request waits for. from-state: none of it is
// stored, so review_all() must be able to find it again from the records.
class Module {
 public:
  virtual ~Module() = default;

  // The server has not been listening, so no silence up to now counts as evidence.
  virtual void begin_grace(Cluster& /*cluster*/) {}
  // Has all its subjects looked at again, after a start or a change to the clock.
  virtual void review_all(Cluster& /*cluster*/) {}
  // When advance() next has something to do. It may be in the past.
  [[nodiscard]] virtual Instant wake_at(const Cluster& /*cluster*/) const { return Instant::max(); }
  // Does a bounded amount of what is due.
  virtual void advance(Cluster& /*cluster*/, const Circumstances& /*circumstances*/) {}
  [[nodiscard]] virtual bool has_output(const Cluster& /*cluster*/) const { return false; }
  virtual void add_output(const Cluster& /*cluster*/, Output& /*output*/) {}
  // Called while nothing is due. Fails if the records call for work that no change has woken.
  [[nodiscard]] virtual Status audit(const Cluster& /*cluster*/, Instant /*now*/) const {
    return {};
  }
};

}  // namespace drover::cluster
