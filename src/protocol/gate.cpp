#include "protocol/gate.h"

#include <utility>

#include "base/check.h"

namespace drover::protocol {

void Gate::write(Batch batch) {
  CHECK(!batch.empty());
  if (staged_.empty()) staged_.swap(batch);
  while (!batch.empty()) {
    auto row = batch.extract(batch.begin());
    staged_[row.key()] = std::move(row.mapped());
  }
  ++writes_;
}

void Gate::hold(Release release) {
  if (durable_ == writes_ && held_.empty()) {
    release(true);
  } else {
    held_.push_back({writes_, std::move(release)});
  }
}

std::optional<Batch> Gate::begin_commit() {
  if (committing_ || staged_.empty()) return std::nullopt;
  committing_ = writes_;
  return std::exchange(staged_, {});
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
  staged_.merge(failed);
}

void Gate::abandon() {
  committing_.reset();
  staged_.clear();
  durable_ = writes_;
  for (const Held& held : std::exchange(held_, {})) held.release(false);
}

}  // namespace drover::protocol
