#include "core/cluster/placement/ranking.h"

#include <algorithm>

namespace drover::cluster {

void Ranking::set(Row row, std::optional<Score> score) {
  const unsigned edition = ++editions_[row];
  if (!score) return;
  diversity_.read_profile(row, profile_);
  if (last_heap_ == nullptr || last_heap_->first.second != score->terms ||
      last_heap_->first.first != profile_)
    last_heap_ = &*heaps_.try_emplace({profile_, score->terms}).first;
  last_heap_->second.entries.push_back(
      {score->tier, score->sum, ~sites_[row].serial, row, edition});
}

const Ranking::Entry* Ranking::top_of(Heap& heap) const {
  std::vector<Entry>& entries = heap.entries;
  if (heap.ordered < entries.size() / 2) {
    std::ranges::make_heap(entries);
    heap.ordered = entries.size();
  }
  while (heap.ordered < entries.size())
    std::push_heap(entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(++heap.ordered));
  while (!entries.empty() && entries[0].edition != editions_[entries[0].row]) {
    std::ranges::pop_heap(entries);
    entries.pop_back();
  }
  heap.ordered = entries.size();
  return entries.empty() ? nullptr : entries.data();
}

std::optional<std::pair<Row, Ranking::Tier>> Ranking::best() {
  std::vector<const Diversity::Profile*> profiles;
  std::vector<std::pair<Entry, int>> tops;
  for (auto& [key, heap] : heaps_) {
    const Entry* top = top_of(heap);
    if (top == nullptr || diversity_.broken_by(key.first, 1) != nullptr) continue;
    profiles.push_back(&key.first);
    tops.emplace_back(*top, key.second);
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
