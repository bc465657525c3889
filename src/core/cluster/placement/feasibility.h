#pragma once

#include <map>
#include <tuple>

#include "core/cluster/placement/memo.h"
#include "model/constraint.h"

namespace drover::cluster {

// The prefix of the rule name that is reported when a node is filtered for lack of a feature.
constexpr std::string_view kNeedsUpgrade = "missing feature ";

// Whether a node suits a group, regardless of its free room.
struct Verdict {
  enum class Fit : std::uint8_t { kSuits, kFiltered, kOtherDatacenter, kOtherPool };
  Fit fit = Fit::kSuits;
  std::string broken_rule;    // The first rule that the node breaks, if it was filtered.
  double affinity = 0;        // From -1 to 1.
  std::string repelled_by{};  // A taint that blocks new placements. Existing allocations may stay.
  bool is_discouraged = false;
  std::string
      unhealthy_because{};  // A driver that is unhealthy for now. It blocks only new placements.
  // A feature that the node lacks. It blocks new placements and in-place updates.
  std::string_view missing_feature{};

  [[nodiscard]] bool suits() const { return fit == Fit::kSuits; }
  [[nodiscard]] bool admits() const {
    return suits() && repelled_by.empty() && unhealthy_because.empty() && missing_feature.empty();
  }
};

// A group's constraints and affinities. All arguments must outlive it.
class Feasibility {
 public:
  Feasibility(const Sites& sites, const model::Job& job, const model::Group& group, Instant now,
              bool with_rules = true);
  const Verdict& of(Row row) {
    return *verdicts_.get(row, [&](const NodeRecord&) { return &verdict_at(row); });
  }
  [[nodiscard]] bool has_affinities() const { return total_weight_ > 0; }
  [[nodiscard]] std::size_t count_rules() const { return rules_.size(); }

 private:
  using NodeClass = resources::FeasibilityClass;
  struct Rule {
    model::Constraint constraint;
    int weight;  // 0 for a constraint; otherwise the affinity's weight.
    RuleResults::ByRow holds;
  };

  static std::vector<Rule> rules_of(const model::Job& job, const model::Group& group);
  static Grain finest_of(const std::vector<Rule>& rules);
  const Verdict& verdict_at(Row row);
  // Judges the node by everything except its taints, the constraints and the affinities.
  [[nodiscard]] Verdict judge(const NodeClass& node) const;
  [[nodiscard]] Verdict with_taints(Verdict verdict, const NodeClass& node) const;
  [[nodiscard]] std::string missing_part(const NodeClass& node) const;
  [[nodiscard]] std::string ailment_of(const NodeClass& node) const;
  [[nodiscard]] std::string_view missing_feature(const NodeClass& node) const;

  const Sites& sites_;
  const model::Job& job_;
  const model::Group& group_;
  Instant now_;
  std::vector<std::string_view> features_;
  std::vector<Rule> rules_;
  int total_weight_ = 0;
  Memo<Verdict> before_rules_;
  // Keyed by a verdict from `before_rules_`, the first broken rule, and the total weight of the
  // affinities that hold.
  std::map<std::tuple<const Verdict*, const Rule*, int>, Verdict> after_rules_;
  Memo<const Verdict*> verdicts_;
};

// contained: tries the job's rules on the nodes for some milliseconds, going on from the last call.
// True once a Feasibility for any of its groups is quick to make.
bool prepare_rules(const Sites& sites, const model::Job& job);

}  // namespace drover::cluster
