#pragma once

#include <memory>

#include "base/durable/rows.h"
#include "base/result.h"
#include "io/os/files.h"

namespace drover::store {

// Durable rows. Used by one thread at a time.
class Store {
 public:
  virtual ~Store() = default;
  virtual Result<durable::Rows> load() = 0;
  // Stores all of the batch or none of it, and returns once it is on disk. After an error, only
  // load() can say whether it was stored.
  virtual Status commit(const durable::Batch& batch) = 0;
  // Like commit(), but also deletes every row that is not in the batch.
  virtual Status replace(const durable::Batch& batch) = 0;
};

// Adds the file's name and advice on recovery to a kInvalid error, which a store and its decoding
// give only for damage.
template <class T>
Result<T> with_recovery(Result<T> result, const os::Path& file, std::string_view recovery) {
  if (result || result.error().code != Error::Code::kInvalid) return result;
  return invalid("{}: {}. To recover, {}", file.native(), result.error().message, recovery);
}

// Creates the file if it is absent, and keeps other processes out of it.
Result<std::unique_ptr<Store>> open_sqlite(const os::Path& file);

}  // namespace drover::store
