#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "model/constraint.h"

namespace drover::cluster {

class Sites;

// Which nodes meet each constraint that has been asked about. It is only a cache, so that a pass
// need not try a rule again, and so that costly rules can be tried a little at a time beforehand.
class RuleResults {
 public:
  using ByRow = std::shared_ptr<const std::vector<bool>>;

  // Takes as long as it needs. The result holds until a node changes.
  ByRow of(const model::Constraint& rule, const Sites& sites);
  // Computes the result of of() until `budget`, in units of about 10 ns, runs out. True once it is
  // complete.
  bool prepare(const model::Constraint& rule, const Sites& sites, std::ptrdiff_t& budget);

 private:
  using Key = std::tuple<std::string, std::string, std::string>;
  struct Entry {
    model::Constraint rule;
    std::vector<bool> holds{};
    // `holds` is valid for the nodes that have not changed since this edition.
    std::uint64_t edition = 0;
    // These are for a round over the nodes that is under way.
    model::NodeTest test{};
    std::uint64_t round_began = 0;
    std::size_t next_row = 0;
  };

  std::shared_ptr<Entry> entry_for(const model::Constraint& rule, const Sites& sites);
  static bool update(Entry& entry, const Sites& sites, std::ptrdiff_t& budget);

  std::map<Key, std::shared_ptr<Entry>, std::less<>> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace drover::cluster
