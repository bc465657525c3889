#pragma once

#include "core/cluster/kernel/state.h"
#include "core/cluster/placement/placer.h"

namespace drover::cluster {

// Exclusive placement. A domain is the set of nodes that share one value of a meta key. A job holds
// a domain while one of its members there has not ended, so nothing needs to be stored.
class Domains {
 public:
  explicit Domains(const State& state);

  void add(Serial job, const model::Job& spec, const model::Node& node);
  // Keeps the placer out of what other jobs hold. If this job is exclusive, it is also kept within
  // the domain that it holds, or else the smallest free one that has room for `count`.
  void fence(Placer& placer, Serial job, const model::Job& spec, int count) const;

 private:
  struct Holders {
    std::set<Serial> all;
    std::set<Serial> exclusive;
  };
  using Domain = std::tuple<std::string, std::string, int>;  // Its key, its value and a priority.

  [[nodiscard]] bool is_closed(const model::Node& node, Serial job, const model::Job& spec) const;
  std::optional<std::string> choose(Placer& placer, const std::vector<bool>& barred,
                                    const std::string& key, int count) const;

  const State& state_;
  std::map<Domain, Holders> holders_;
  std::map<Serial, std::string> held_;  // By exclusive job.
};

}  // namespace drover::cluster
