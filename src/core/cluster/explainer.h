#pragma once

#include "core/cluster/cluster.h"

namespace drover::cluster {

struct Explanation {
  std::string_view kind;
  std::string id;
  std::string state;
  std::vector<model::Reason> reasons;  // Empty only if nothing is awaited.
};

// Gathers the reasons that plans and nodes gave for their waits. It has no rules of its own for
// when to wait.
class Explainer {
 public:
  static constexpr std::size_t kMostReasons = 50;

  // When a node that stays silent will be called down.
  using DownAt = std::function<std::optional<Instant>(Uuid node)>;

  Explainer(const Cluster& cluster, Instant now, DownAt down_at)
      : cluster_(cluster), state_(cluster.state()), now_(now), down_at_(std::move(down_at)) {}

  [[nodiscard]] Explanation of(const JobRecord& job) const;
  [[nodiscard]] Explanation of(const Alloc& alloc) const;
  // It speaks only of the work in namespaces that `may_see` accepts. Of all, if that is unset.
  [[nodiscard]] Explanation of(const NodeRecord& record,
                               const std::function<bool(const std::string&)>& may_see = {}) const;
  [[nodiscard]] Explanation of(const Deployment& deployment) const;
  [[nodiscard]] Explanation of(const SetRecord& set) const;
  [[nodiscard]] Explanation of_zone(const std::string& name) const;

  // contained: once it has worked for long, it plans no more jobs, and leaves their reasons out.
  [[nodiscard]] bool is_spent() const { return effort_ > kMostEffort; }

 private:
  using Reasons = std::vector<model::Reason>;
  static constexpr std::size_t kMostEffort = 300'000;

  Plan foresee(const JobRecord& job, const Explain& explain) const;

  void add_closure(const NodeRecord& record, Reasons& reasons) const;
  // Only the waits of the allocations that `is_asked` accepts. All, if it is unset.
  void add_plans(const JobRecord& job, const std::function<bool(const Alloc&)>& is_asked,
                 Reasons& reasons) const;
  [[nodiscard]] model::Reason awaits_turn(const NodeRecord& record) const;
  void add_own(const Alloc& alloc, bool is_one_of_many, Reasons& reasons) const;
  [[nodiscard]] std::optional<model::Reason> out_of_touch(Uuid node) const;

  const Cluster& cluster_;
  const State& state_;
  Instant now_;
  DownAt down_at_;
  mutable std::size_t effort_ = 0;
};

}  // namespace drover::cluster
