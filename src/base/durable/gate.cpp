#include "base/durable/gate.h"

#include <utility>

#include "base/check.h"

namespace drover::durable {

namespace {

Gate::Encode encoded(Batch batch) {
  return [batch = std::move(batch)]() mutable { return std::move(batch); };
}

}  // namespace

void Gate::write(Batch batch) {
  CHECK(!batch.empty());
  write_later(encoded(std::move(batch)));
}

void Gate::write_later(Encode encode) {
  staged_.push_back(std::move(encode));
  ++writes_;
}

void Gate::hold(Release release) {
  if (durable_ == writes_ && held_.empty()) {
    release(true);
  } else {
    held_.push_back({writes_, std::move(release)});
  }
}

Gate::Encode Gate::begin_commit() {
  if (committing_ || staged_.empty()) return nullptr;
  committing_ = writes_;
  return [writes = std::exchange(staged_, {})]() mutable {
    // A merge keeps the rows that are there already, so the newest write comes first.
    Batch batch = writes.back()();
    for (writes.pop_back(); !writes.empty(); writes.pop_back()) batch.merge(writes.back()());
    return batch;
  };
}

void Gate::committed() {
  CHECK(committing_.has_value());
  durable_ = std::exchange(committing_, std::nullopt).value_or(durable_);
  while (!held_.empty() && held_.front().after_write <= durable_) {
    const Release release = std::move(held_.front().release);
    held_.pop_front();
    release(true);
  }
}

void Gate::retry(Batch failed) {
  committing_.reset();
  staged_.push_front(encoded(std::move(failed)));
}

void Gate::abandon() {
  committing_.reset();
  staged_.clear();
  durable_ = writes_;
  for (const Held& held : std::exchange(held_, {})) held.release(false);
}

}  // namespace drover::durable
