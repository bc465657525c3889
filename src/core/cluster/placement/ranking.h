#pragma once

#include "core/cluster/placement/diversity.h"

namespace drover::cluster {

// Keeps the nodes that have room in order of score, so that a pick rescores only one of them.
//
// A score is the mean of its terms. The spread term changes for many nodes at each pick, but alike
// for all of one profile. So there is a heap for each profile and number of terms, ordered by the
// sum of the other terms, and a pick compares only their tops.
class Ranking {
 public:
  // A higher tier wins, whatever the score.
  enum class Tier : std::uint8_t { kByPreemption, kOutOfTouch, kDiscouraged, kReady };
  struct Score {
    Tier tier = Tier::kReady;
    double sum = 0;
    int terms = 0;

    void add(double term) {
      sum += term;
      ++terms;
    }
  };

  Ranking(const Sites& sites, Diversity& diversity)
      : sites_(sites), diversity_(diversity), editions_(sites.size()) {}

  // Replaces the node's score. An empty score removes the node from the ranking.
  void set(Row row, std::optional<Score> score);
  // A tie goes to the node that joined first.
  std::optional<std::pair<Row, Tier>> best();
  [[nodiscard]] std::size_t count_heaps() const { return heaps_.size(); }

 private:
  struct Entry {
    Tier tier;
    double sum;
    Serial seniority;
    Row row;
    unsigned edition;  // An entry that is not its node's latest is dropped when it comes up.
    auto operator<=>(const Entry&) const = default;
  };

  const Sites& sites_;
  Diversity& diversity_;
  // Entries are put in order only when the best is asked for: all at once, if they are many.
  struct Heap {
    std::vector<Entry> entries;
    std::size_t ordered = 0;
  };
  using Key = std::pair<Diversity::Profile, int>;

  const Entry* top_of(Heap& heap) const;

  std::map<Key, Heap> heaps_;
  // Cached, since the next score usually goes to the same heap.
  std::pair<const Key, Heap>* last_heap_ = nullptr;
  Diversity::Profile profile_;  // A scratch buffer, kept to avoid allocations.
  std::vector<unsigned> editions_;
};

}  // namespace drover::cluster
