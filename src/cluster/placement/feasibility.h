#pragma once

#include "cluster/placement/memo.h"
#include "model/constraint.h"

namespace drover::cluster {

// How a node suits a group, however empty it is.
struct Verdict {
  enum class Fit : std::uint8_t { kSuits, kFiltered, kOtherDatacenter, kOtherPool };
  Fit fit = Fit::kSuits;
  std::string broken_rule;  // The first, if it was filtered.
  double affinity = 0;      // From -1 to 1.

  [[nodiscard]] bool suits() const { return fit == Fit::kSuits; }
};

// A group's constraints and affinities. All arguments must outlive it.
class Feasibility {
 public:
  Feasibility(const Sites& sites, const model::Job& job, const model::Group& group);

  const Verdict& of(Row row) {
    return verdicts_.get(row, [this](const model::Node& node) { return judge(node); });
  }
  [[nodiscard]] bool has_affinities() const { return total_weight_ > 0; }

 private:
  struct Rule {
    model::Constraint constraint;
    int weight;  // 0 for one that must hold.
    model::NodeTest test;
  };

  static std::vector<Rule> rules_of(const model::Job& job, const model::Group& group);
  [[nodiscard]] Verdict judge(const model::Node& node) const;
  [[nodiscard]] std::string missing_part(const model::Node& node) const;

  const model::Job& job_;
  const model::Group& group_;
  std::vector<Rule> rules_;
  int total_weight_ = 0;
  Memo<Verdict> verdicts_;
};

}  // namespace drover::cluster
