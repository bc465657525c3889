#include "store/committer.h"

#include "base/check.h"

namespace drover::store {

Committer::Committer(net::Loop& loop, std::unique_ptr<Store> store, OnFailure policy,
                     std::function<void(const Error&)> on_failure)
    : store_(std::move(store)),
      policy_(policy),
      on_failure_(std::move(on_failure)),
      retry_(loop),
      worker_(loop) {}

void Committer::write(protocol::Batch batch) {
  gate_.write(std::move(batch));
  commit_next();
}

Result<protocol::Rows> Committer::load() {
  CHECK(gate_.is_clear());
  return store_->load();
}

void Committer::commit_next() {
  std::optional<protocol::Batch> next = gate_.begin_commit();
  if (!next) return;
  const auto batch = std::make_shared<protocol::Batch>(*std::move(next));
  worker_.run([this, batch] { return store_->commit(*batch); },
              [this, batch](const Status& status) { settle(status, *batch); });
}

void Committer::settle(const Status& status, protocol::Batch& batch) {
  if (status) {
    gate_.committed();
    commit_next();
    return;
  }
  on_failure_(status.error());
  if (policy_ == OnFailure::kAbandon) {
    gate_.abandon();
  } else {
    gate_.retry(std::move(batch));
    retry_.after(1s, [this] { commit_next(); });
  }
}

}  // namespace drover::store
