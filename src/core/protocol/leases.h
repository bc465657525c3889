#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/text.h"
#include "base/time.h"

namespace drover::protocol {

// When each of a set of parties was last heard from. Every call costs O(log n) for each it touches.
template <class Key>
class Leases {
 public:
  void renew(Key key, Instant now) {
    drop(key);
    heard_[key] = now;
    by_age_.emplace(now, key);
  }

  void drop(Key key) {
    if (const auto entry = heard_.extract(key)) by_age_.erase({entry.mapped(), key});
  }

  [[nodiscard]] std::size_t size() const { return heard_.size(); }
  [[nodiscard]] std::optional<Instant> last_heard(Key key) const {
    const Instant* heard = lookup(heard_, key);
    return heard == nullptr ? std::nullopt : std::optional(*heard);
  }

  [[nodiscard]] std::optional<Instant> oldest() const {
    return by_age_.empty() ? std::nullopt : std::optional(by_age_.begin()->first);
  }

  // The keys not heard from since `moment`. The cost is proportional to their number.
  [[nodiscard]] std::vector<Key> silent_since(Instant moment) const {
    std::vector<Key> silent;
    for (auto entry = by_age_.begin(); entry != by_age_.end() && entry->first < moment; ++entry)
      silent.push_back(entry->second);
    return silent;
  }

  // Removes and returns the longest-silent key, if it has not been heard from after `moment`.
  std::optional<Key> take_silent_since(Instant moment) {
    if (by_age_.empty() || by_age_.begin()->first > moment) return std::nullopt;
    const Key key = by_age_.begin()->second;
    drop(key);
    return key;
  }

 private:
  std::map<Key, Instant> heard_;
  std::set<std::pair<Instant, Key>> by_age_;
};

}  // namespace drover::protocol
