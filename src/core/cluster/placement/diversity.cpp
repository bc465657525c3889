#include "core/cluster/placement/diversity.h"

#include <algorithm>
#include <limits>

#include "model/constraint.h"

namespace drover::cluster {
namespace {

constexpr int kOthers = 1;  // The value that a spread's targets leave unnamed.

// Nomad's scores fade as a value nears its share, until packing outweighs them. These keep a step
// there, so that a spread is met whenever there is room.
double target_score(int used, double share) {
  if (share <= 0) return -2;
  const double left = share - used;
  double step = left >= 1 ? 1 : 0;
  if (left <= 0) step = -1;
  return (0.75 * step) + (0.25 * std::max((left - 1) / share, -1.0));
}

double even_score(int used, int least, int most) {
  return used == least ? 1 : -static_cast<double>(used - least) / (most - least);
}

}  // namespace

Diversity::Diversity(const Sites& sites, const model::Job& job, const model::Group& group)
    : sites_(sites), group_(group), siblings_(sites.size()), rivals_(sites.size()) {
  add_constraints(job.constraints, true);
  add_constraints(group.constraints, false);
  for (const model::Spread& spread : group.spreads) add_spread(spread);
  for (const model::Spread& spread : job.spreads) {
    if (std::ranges::count(group.spreads, spread.attribute, &model::Spread::attribute) == 0)
      add_spread(spread);
  }
}

Diversity::Property& Diversity::add_property(const std::string& target) {
  auto column = sites_.property_values().of(target, sites_);
  std::vector<int> values(column->numbers.size() + 1, kUnseen);
  values[0] = kMissing;
  return properties_.emplace_back(Property{std::move(column), std::move(values)});
}

void Diversity::add_constraints(const std::vector<model::Constraint>& constraints, bool job_wide) {
  for (const model::Constraint& constraint : constraints) {
    if (constraint.operand == model::kDistinctHosts && constraint.r_target != "false")
      (job_wide ? apart_in_job_ : apart_in_group_) = true;
    if (constraint.operand != model::kDistinctProperty) continue;
    Property& property = add_property(constraint.l_target);
    property.distinct = &constraint;
    property.limit = parse_integer<int>(constraint.r_target).value_or(1);
    property.job_wide = job_wide;
  }
}

void Diversity::add_spread(const model::Spread& spread) {
  Property& property = add_property(spread.attribute);
  property.spread = &spread;
  total_weight_ += spread.weight;
  if (spread.spread_target.empty()) return;
  property.share.push_back(0);
  int unnamed = 100;
  for (const model::SpreadTarget& target : spread.spread_target) {
    if (target.value == "*") continue;
    if (const std::size_t* number = lookup(property.column->numbers, target.value))
      property.values[*number] = static_cast<int>(property.share.size());
    property.share.push_back(group_.count * target.percent / 100.0);
    unnamed -= target.percent;
  }
  property.share[kOthers] = group_.count * unnamed / 100.0;
  property.used.resize(property.share.size());
}

int Diversity::value_at(Property& property, Row row) {
  int& value = property.values[property.column->by_row[row]];
  if (value != kUnseen) return value;
  if (property.share.size() > 1) return kOthers;
  value = static_cast<int>(property.used.size());
  property.used.push_back(0);
  return value;
}

void Diversity::count(const Alloc& alloc, int sign) {
  const bool is_sibling = alloc.slot.group == group_.name;
  const Row row = sites_.row_of(alloc.node);
  if (is_sibling) siblings_[row] += sign;
  if (apart_in_job_ || (apart_in_group_ && is_sibling)) rivals_[row] += sign;
  for (Property& property : properties_) {
    if (!is_sibling && !property.job_wide) continue;
    const int value = value_at(property, row);
    property.used[value] += sign;
  }
}

Diversity::Profile Diversity::profile_of(Row row) {
  Profile profile;
  read_profile(row, profile);
  return profile;
}

void Diversity::read_profile(Row row, Profile& profile) {
  profile.clear();
  for (Property& property : properties_) profile.push_back(value_at(property, row));
}

const model::Constraint* Diversity::broken_by(const Profile& profile, int more) const {
  for (std::size_t i = 0; i < properties_.size(); ++i) {
    const Property& property = properties_[i];
    if (property.distinct != nullptr &&
        (profile[i] == kMissing || property.used[profile[i]] + more > property.limit))
      return property.distinct;
  }
  return nullptr;
}

std::vector<double> Diversity::spread_scores(const std::vector<const Profile*>& profiles) const {
  std::vector<double> scores(profiles.size());
  for (std::size_t i = 0; i < properties_.size(); ++i) {
    const Property& property = properties_[i];
    if (property.spread == nullptr) continue;
    int least = std::numeric_limits<int>::max();
    int most = 0;
    for (const Profile* profile : profiles) {
      if ((*profile)[i] == kMissing) continue;
      least = std::min(least, property.used[(*profile)[i]]);
      most = std::max(most, property.used[(*profile)[i]]);
    }
    const auto score_of = [&](int value) {
      if (value == kMissing) return -2.0;  // Worse than any value that has had its share.
      return property.share.size() > 1 ? target_score(property.used[value], property.share[value])
                                       : even_score(property.used[value], least, most);
    };
    for (std::size_t n = 0; n < profiles.size(); ++n)
      scores[n] += score_of((*profiles[n])[i]) * property.spread->weight / total_weight_;
  }
  return scores;
}

}  // namespace drover::cluster
