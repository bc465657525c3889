#pragma once

#include "core/cluster/nodes/sites.h"

namespace drover::cluster {

// The rules that depend on where a job's other allocations are, for one of its groups:
// `distinct_hosts`, `distinct_property` and `spread`.
class Diversity {
 public:
  // A node's value of each property that these rules name. The rules treat nodes with the same
  // profile alike.
  using Profile = std::vector<int>;

  Diversity(const Sites& sites, const model::Job& job, const model::Group& group);

  // Counts one of the job's allocations in (`sign` 1) or out (-1).
  void count(const Alloc& alloc, int sign);

  [[nodiscard]] int siblings(Row row) const { return siblings_[row]; }
  // How many allocations here `distinct_hosts` keeps apart from the group's.
  [[nodiscard]] int rivals(Row row) const { return rivals_[row]; }
  [[nodiscard]] bool keeps_apart() const { return apart_in_job_ || apart_in_group_; }
  Profile profile_of(Row row);
  void read_profile(Row row, Profile& profile);
  // The `distinct_property` that `more` allocations of this profile would break; null if none.
  [[nodiscard]] const model::Constraint* broken_by(const Profile& profile, int more) const;

  [[nodiscard]] bool has_spreads() const { return total_weight_ > 0; }
  [[nodiscard]] std::size_t count_properties() const { return properties_.size(); }
  // A score of at most 1 for each profile. `profiles` must be all the profiles that have room.
  [[nodiscard]] std::vector<double> spread_scores(
      const std::vector<const Profile*>& profiles) const;

 private:
  static constexpr int kMissing = 0;  // The value of a node that lacks the property.
  static constexpr int kUnseen = -1;

  struct Property {
    std::shared_ptr<const PropertyValues::Column> column;
    // By the column's number, or kUnseen. Under `spread` targets, all others share one value.
    std::vector<int> values;
    std::vector<int> used = {0};      // By value.
    std::vector<double> share = {0};  // By value: how many a spread's targets want there.
    const model::Spread* spread = nullptr;
    const model::Constraint* distinct = nullptr;
    int limit = 0;
    bool job_wide = false;
  };

  Property& add_property(const std::string& target);
  void add_constraints(const std::vector<model::Constraint>& constraints, bool job_wide);
  void add_spread(const model::Spread& spread);
  static int value_at(Property& property, Row row);

  const Sites& sites_;
  const model::Group& group_;
  std::vector<Property> properties_;
  int total_weight_ = 0;
  bool apart_in_job_ = false;
  bool apart_in_group_ = false;
  std::vector<int> siblings_;  // By row.
  std::vector<int> rivals_;
};

}  // namespace drover::cluster
