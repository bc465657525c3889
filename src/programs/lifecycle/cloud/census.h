#pragma once

#include <functional>
#include <mutex>

#include "base/result.h"
#include "base/text.h"
#include "programs/cloud/clock.h"

namespace drover::cloud {

// Looks up an instance's items in a listing of all instances. All threads that wait for a listing
// share the next one, so a thousand hooks do not cause a thousand listings.
template <class Item>
class Census {
 public:
  using Items = std::vector<Item>;
  using Listing = std::map<std::string, Items, std::less<>>;  // By instance.

  // silence: `list` must fail unless it has seen everything.
  explicit Census(std::function<Result<Listing>()> list) : list_(std::move(list)) {}

  // Answers from a listing that began at `since` or later. If a listing fails, every caller that
  // asked before the failure gets its error.
  Result<Items> of(const std::string& instance, Instant since, Instant asked_at) {
    const std::scoped_lock lock(mutex_);
    if (!taken_at_ || *taken_at_ < since) {
      if (failure_ && failed_at_ > asked_at) return Failure(*failure_);
      const Instant began = now().steady;
      Result<Listing> listing = list_();
      if (!listing) {
        failed_at_ = now().steady;
        return Failure(failure_.emplace(listing.error()));
      }
      listing_ = *std::move(listing);
      taken_at_ = began;
    }
    const Items* items = lookup(listing_, instance);
    return items == nullptr ? Items{} : *items;
  }

 private:
  std::function<Result<Listing>()> list_;
  std::mutex mutex_;
  Listing listing_;
  std::optional<Instant> taken_at_;
  std::optional<Error> failure_;
  Instant failed_at_{};
};

}  // namespace drover::cloud
