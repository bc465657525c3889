#include "cluster/placement/ranking.h"

namespace drover::cluster {

void Ranking::set(Row row, std::optional<Score> score) {
  const unsigned edition = ++editions_[row];
  if (!score) return;
  heaps_[{diversity_.profile_of(row), score->terms}].push(
      {score->tier, score->sum, ~sites_[row].serial, row, edition});
}

std::optional<std::pair<Row, Ranking::Tier>> Ranking::best() {
  std::vector<const Diversity::Profile*> profiles;
  std::vector<std::pair<Entry, int>> tops;
  for (auto& [key, heap] : heaps_) {
    while (!heap.empty() && heap.top().edition != editions_[heap.top().row]) heap.pop();
    if (heap.empty() || diversity_.broken_by(key.first, 1) != nullptr) continue;
    profiles.push_back(&key.first);
    tops.emplace_back(heap.top(), key.second);
  }
  const std::vector<double> spread = diversity_.spread_scores(profiles);
  std::optional<Entry> best;
  for (std::size_t i = 0; i < tops.size(); ++i) {
    auto [entry, terms] = tops[i];
    entry.sum = (entry.sum + spread[i]) / (terms + (diversity_.has_spreads() ? 1 : 0));
    if (!best || entry > *best) best = entry;
  }
  return best ? std::optional(std::pair(best->row, best->tier)) : std::nullopt;
}

}  // namespace drover::cluster
