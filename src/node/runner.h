#pragma once

#include <functional>
#include <map>
#include <set>

#include "model/node.h"
#include "node/lifecycle.h"

namespace drover::node {

// Decides what one machine runs, and when each task starts, restarts and stops. Owns no clock,
// process, thread or file; not thread-safe.
class Runner {
 public:
  struct Output {
    std::map<Serial, std::optional<Record>> changes;  // Empty for a deleted record.
    // Carry these out, and send these, only once `changes` are durable.
    std::vector<Effect> effects;
    std::vector<model::Report> reports;
  };

  // Asks to adopt the runs that `records` say were under way. No stored deadline moves.
  Runner(model::Node node, std::vector<Record> records, std::uint64_t seed, Now now);

  [[nodiscard]] const model::Node& node() const { return node_; }
  [[nodiscard]] const Alloc* find(Uuid id) const { return lookup(allocs_, id); }
  [[nodiscard]] bool is_idle() const { return unended_.empty(); }
  [[nodiscard]] bool knows(RunId id) const;
  [[nodiscard]] std::vector<model::Report> full_report() const;

  // Ignores orders older than ones that it has seen. Malformed orders change nothing.
  Status obey(const model::Orders& orders, Now now);
  void handle(RunId id, const RunEvent& event, Now now);
  Status restart(Uuid id, std::string_view task, bool all_tasks, Now now);
  Status signal(Uuid id, std::string_view task, const std::string& signal, Now now);
  void stop_everything(model::Urgency urgency, Now now);

  // Call tick() at this instant.
  [[nodiscard]] std::optional<Instant> wake_at() const;
  void tick(Now now);

  [[nodiscard]] Output take_output();

 private:
  struct KnownSpec {
    Serial serial;
    std::shared_ptr<const model::Job> job;
    int users = 0;
  };

  [[nodiscard]] Status check(const model::Orders& orders) const;
  void assign(const model::Assignment& assignment, const model::Orders& orders, Now now);
  void use_spec(Uuid spec, const model::Orders& orders);
  void release_spec(Uuid spec);
  // Applies `event` to the allocation, then all that follows from it.
  void step(Uuid id, Now now, const std::function<void(Lifecycle&)>& event);
  Status request(Uuid id, Now now, const std::function<Status(Lifecycle&)>& action);
  void remove(Uuid id);

  // admission.cpp
  void admit_newcomers(Now now);
  [[nodiscard]] std::string obstacle(const Alloc& newcomer,
                                     const std::vector<const Alloc*>& leaving,
                                     const model::Capacity& held) const;
  [[nodiscard]] const model::Job& job_of(const Alloc& alloc) const;
  [[nodiscard]] model::Capacity demand_of(const Alloc& alloc) const;

  model::Node node_;
  Random random_;
  Serial last_serial_ = 0;
  model::Index last_order_ = 0;
  std::map<Uuid, KnownSpec> specs_;
  std::map<Uuid, Alloc> allocs_;
  // Indexes, rebuilt from the records.
  std::map<Serial, Uuid> unended_;  // In order of arrival.
  std::map<Uuid, Instant> deadlines_;
  bool has_newcomers_ = false;

  std::set<Uuid> changed_;
  Output output_;
};

}  // namespace drover::node
