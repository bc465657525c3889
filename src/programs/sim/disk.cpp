#include "programs/sim/disk.h"

#include "base/probe.h"

namespace drover::sim {

void Disk::write(durable::Batch batch) {
  gate_.write(std::move(batch));
  commit_next();
}

void Disk::commit_next() {
  const durable::Gate::Encode encode = gate_.begin_commit();
  if (!encode) return;
  committing_ = encode();
  owner_.after(latency, [this, crashes = crashes_] {
    if (crashes == crashes_) settle();
  });
}

void Disk::store(const durable::Batch& batch) {
  for (const auto& [key, value] : batch) {
    if (value) rows_[key] = *value;
    if (!value) rows_.erase(key);
  }
  listener_.stored(batch);
}

void Disk::settle() {
  durable::Batch batch = std::exchange(committing_, {});
  if (!listener_.fence()) {
    probe<"a commit is fenced off">();
    listener_.failed(std::move(batch));
    return;
  }
  if (failures_due == 0) {
    store(batch);
    gate_.committed();
    commit_next();
    return;
  }
  --failures_due;
  owner_.note_trouble();
  owner_.stage().say("{} cannot store", owner_.name());
  if (owner_.stage().happens(50)) store(batch);
  listener_.failed(std::move(batch));
}

void Disk::crash() {
  const durable::Batch batch = std::exchange(committing_, {});
  if (!batch.empty() && listener_.fence() && owner_.stage().happens(50)) store(batch);
  ++crashes_;
  gate_ = {};
}

}  // namespace drover::sim
