#pragma once

#include "core/cluster/nodes/sites.h"
#include "model/constraint.h"

namespace drover::cluster {

// Which nodes are sure to give the same answer: those of one class, of one kind, or no two.
enum class Grain : std::uint8_t { kClass, kKind, kNode };

inline Grain grain_of(const model::Constraint& rule) {
  if (model::singles_out_nodes(rule)) return Grain::kNode;
  const auto is_of_class = [](const std::string& target) {
    return !contains(target, "${") || target == "${node.datacenter}" || target == "${node.class}" ||
           target == "${node.pool}";
  };
  return is_of_class(rule.l_target) && is_of_class(rule.r_target) ? Grain::kClass : Grain::kKind;
}

// Remembers an answer about nodes, once for all that share it.
template <class T>
class Memo {
 public:
  Memo(const Sites& sites, Grain grain) : sites_(&sites), grain_(grain) {
    answers_.resize(choose(sites.class_limit(), sites.kind_limit(), sites.size()));
  }

  const T& get(Row row, auto work_out) {
    const Site& site = (*sites_)[row];
    std::optional<T>& answer = answers_[choose(site.feasibility_class, site.kind, row)];
    if (!answer) answer = work_out(*site.record);
    return *answer;
  }

 private:
  [[nodiscard]] std::size_t choose(std::size_t of_class, std::size_t of_kind,
                                   std::size_t of_node) const {
    if (grain_ == Grain::kClass) return of_class;
    return grain_ == Grain::kKind ? of_kind : of_node;
  }

  const Sites* sites_;
  Grain grain_;
  std::vector<std::optional<T>> answers_;
};

}  // namespace drover::cluster
