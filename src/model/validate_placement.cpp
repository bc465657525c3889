// Validates the settings that say where a group runs, and how many allocations it has.

#include <set>

#include "model/constraint.h"
#include "model/validate.h"

namespace drover::model {
namespace {

void validate_affinity(const Affinity& affinity, const Place& place) {
  const Constraint rule = affinity.rule();
  if (rule.operand.starts_with("distinct_")) {
    place.report(fmt::format("Unknown affinity operator {}", quote(rule.operand)));
  } else if (const Status status = check_constraint(rule); !status) {
    place.report(status.error().message);
  }
  place.require(affinity.weight != 0, "weight", "Affinity weight cannot be zero");
  place.require(affinity.weight >= -100 && affinity.weight <= 100, "weight",
                "Affinity weight must be within the range [-100,100]");
}

void validate_spread(const Spread& spread, const Place& place) {
  place.require(!spread.attribute.empty(), "", "Missing spread attribute");
  place.require(spread.weight > 0 && spread.weight <= 100, "weight",
                "Spread block must have a positive weight from 0 to 100");
  std::set<std::string> values;
  std::int64_t total = 0;
  for (const SpreadTarget& target : spread.spread_target) {
    const Place here = place.at(labelled_step("target", target.value));
    here.require(values.insert(target.value).second, "", "Spread target value {} already defined",
                 quote(target.value));
    here.require(target.percent >= 0 && target.percent <= 100, "percent",
                 "Spread target percentage for value {} must be between 0 and 100",
                 quote(target.value));
    total += target.percent;
  }
  place.require(total <= 100, "",
                "Sum of spread target percentages must not be greater than 100%; got {}%", total);
}

}  // namespace

void validate_constraints(const std::vector<Constraint>& constraints, const Place& place) {
  for (std::size_t i = 0; i < constraints.size(); ++i) {
    const Status status = check_constraint(constraints[i]);
    if (!status) place.at(numbered_step("constraint", i)).report(status.error().message);
  }
}

void validate_preferences(const std::vector<Affinity>& affinities,
                          const std::vector<Spread>& spreads, const Job& job, const Place& place) {
  for (std::size_t i = 0; i < affinities.size(); ++i) {
    const Place here = place.at(numbered_step("affinity", i));
    here.require(!job.is_system(), "", "System jobs may not have an affinity block");
    validate_affinity(affinities[i], here);
  }
  for (std::size_t i = 0; i < spreads.size(); ++i) {
    const Place here = place.at(numbered_step("spread", i));
    here.require(!job.is_system(), "", "System jobs may not have a spread block");
    validate_spread(spreads[i], here);
  }
}

void validate_count(const Group& group, const Job& job, const Place& place) {
  place.require(group.count >= 0, "count", "Task group count can't be negative");
  place.require(group.count <= kMaxCount, "count", "count exceeds the limit of {}", kMaxCount);
  place.require(!job.is_system() || group.count <= 1, "count",
                "Job task group {} has count {}. Count cannot exceed 1 with system scheduler",
                group.name, group.count);
  if (!group.scaling) return;
  const Scaling& scaling = *group.scaling;
  const Place here = place.at("scaling");
  here.require(scaling.type == "horizontal", "type", "only horizontal scaling is supported");
  here.require(scaling.max.has_value(), "", "missing 'max' in scaling block");
  here.require(scaling.min >= 0, "min", "minimum count must be specified and non-negative");
  const int max = scaling.max.value_or(kMaxCount);
  here.require(max >= scaling.min, "max", "maximum count must not be less than minimum count");
  place.require(group.count >= scaling.min, "count",
                "Task group count must not be less than minimum count in scaling policy ({})",
                scaling.min);
  place.require(group.count <= max, "count",
                "Task group count must not be greater than maximum count in scaling policy ({})",
                max);
}

}  // namespace drover::model
