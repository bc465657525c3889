#include "io/store/committer.h"

#include "io/os/system.h"

namespace drover::store {

Committer::Committer(net::Loop& loop, std::shared_ptr<Store> store, OnFailure policy,
                     std::function<void(const Error&)> on_failure)
    : store_(std::move(store)),
      policy_(policy),
      on_failure_(std::move(on_failure)),
      retry_(loop),
      worker_(loop) {}

void Committer::write(durable::Batch batch) {
  gate_.write(std::move(batch));
  commit_next();
}

void Committer::write_later(durable::Gate::Encode encode) {
  gate_.write_later(std::move(encode));
  commit_next();
}

void Committer::use_store(std::function<Status(Store&)> job,
                          std::function<void(const Status&)> done) {
  worker_.run([this, job = std::move(job)] { return job(*store_); },
              [alive = std::weak_ptr(is_alive_), done = std::move(done)](const Status& status) {
                if (!alive.expired()) done(status);
              });
}

void Committer::commit_next() {
  durable::Gate::Encode encode = gate_.begin_commit();
  if (!encode) return;
  const auto batch = std::make_shared<durable::Batch>();
  use_store(
      [batch, encode = std::move(encode)](Store& store) {
        *batch = encode();
        Status stored = store.commit(*batch);
        // Free the batch off the loop, since a large one is slow to free.
        if (stored) batch->clear();
        return stored;
      },
      [this, batch, began = os::time_since_boot()](const Status& status) {
        times_.add(os::time_since_boot() - began);
        settle(status, *batch);
      });
}

void Committer::settle(const Status& status, durable::Batch& batch) {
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
