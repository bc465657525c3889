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
  // All of the batch or none, and on disk when it returns. After an error, only load() can say
  // which.
  virtual Status commit(const durable::Batch& batch) = 0;
  // The same, and no other row is left.
  virtual Status replace(const durable::Batch& batch) = 0;
};

// A store and its decoding give kInvalid only for damage. This adds where that is, and what to do.
template <class T>
Result<T> with_recovery(Result<T> result, const os::Path& file, std::string_view recovery) {
  if (result || result.error().code != Error::Code::kInvalid) return result;
  return invalid("{}: {}. To recover, {}", file.native(), result.error().message, recovery);
}

// Creates the file if it is absent, and keeps other processes out of it.
Result<std::unique_ptr<Store>> open_sqlite(const os::Path& file);

}  // namespace drover::store
