#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>

#include "base/durable/rows.h"

namespace drover::durable {

// The durability gate: nothing leaves the process before the writes that it reflects are stored.
// One commit runs at a time, and all that is written meanwhile shares the next (group commit).
class Gate {
 public:
  // Told whether the writes before it are durable.
  using Release = std::function<void(bool durable)>;

  // Gives the rows to store. It is called once, on the thread that commits, so that a large write
  // can be encoded there.
  using Encode = std::function<Batch()>;

  void write(Batch batch);
  void write_later(Encode encode);
  // Calls `release` once all writes so far are settled, and in the order of these calls.
  void hold(Release release);

  // What to commit now; null if there is nothing, or if a commit is under way.
  [[nodiscard]] Encode begin_commit();
  void committed();
  // After a failed commit, call either retry() or abandon(). retry() queues the batch again, and
  // any newer writes override it.
  void retry(Batch failed);
  // Drops every write and fails every held release. The owner must then reload from the store.
  void abandon();

  [[nodiscard]] bool is_clear() const { return !committing_ && staged_.empty(); }

 private:
  struct Held {
    std::uint64_t after_write;
    Release release;
  };

  std::deque<Encode> staged_;
  std::deque<Held> held_;
  std::uint64_t writes_ = 0;
  std::uint64_t durable_ = 0;
  std::optional<std::uint64_t> committing_;  // The last write that the running commit covers.
};

}  // namespace drover::durable
