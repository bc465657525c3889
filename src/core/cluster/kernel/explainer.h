// What the features' answers to `why` have in common.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

using Reasons = std::vector<model::Reason>;

struct Explanation {
  std::string_view kind;
  std::string id;
  std::string state;
  Reasons reasons;  // Empty only if the subject waits for nothing.
};

// The context of one `why` request. Each feature's why.h has an explanation_of() that takes it and
// gathers the reasons that plans and nodes gave for their waits. Those functions never decide when
// to wait.
class Explainer {
 public:
  static constexpr std::size_t kMostReasons = 50;
  static constexpr std::size_t kMostEffort = 300'000;

  // When a node that stays silent will be called down.
  using DownAt = std::function<std::optional<Instant>(Uuid node)>;

  Explainer(const Cluster& cluster, Instant now, DownAt down_at)
      : cluster_(cluster), now_(now), down_at_(std::move(down_at)) {}

  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const State& state() const { return cluster_.state(); }
  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] std::optional<Instant> down_at(Uuid node) const { return down_at_(node); }

  // contained: past kMostEffort, the explainer plans no more jobs and omits their reasons.
  void spend(std::size_t effort) const { effort_ += effort; }
  [[nodiscard]] bool is_spent() const { return effort_ > kMostEffort; }

 private:
  const Cluster& cluster_;
  Instant now_;
  DownAt down_at_;
  mutable std::size_t effort_ = 0;
};

// Adds the reason unless it is a repeat or the list is full.
void add_reason(model::Reason reason, Reasons& reasons);

}  // namespace drover::cluster
