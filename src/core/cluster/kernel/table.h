// What a feature offers the kernel in order to have records.
#pragma once
#include <functional>

#include "core/cluster/kernel/record.h"
#include "core/cluster/kernel/scan.h"

namespace drover::cluster {

// The records of one type.
template <class T>
class Table {
 public:
  virtual ~Table() = default;
  // Each returns the record that had this one's identity; null if none had.
  virtual Ref<T> put(const Ref<T>& record) = 0;
  virtual Ref<T> remove(const Ref<T>& record) = 0;
  virtual void append_to(std::vector<Record>& records) const = 0;
};

// Picks an overload by the type of record.
template <class T>
struct Of {};

// Returns false to end the scan. A scan begins at `from`, or at whatever would follow that.
template <class T>
using Visitor = std::function<bool(const Ref<T>&)>;

// The index at which each topic last changed.
class Topics {
 public:
  explicit Topics(Index index) : current_(index) { last_.fill(index); }
  void advance_to(Index index) { current_ = index; }
  void touch(Topic topic) { last_.at(static_cast<std::size_t>(topic)) = current_; }
  [[nodiscard]] Index last_change(Topic topic) const {
    return last_.at(static_cast<std::size_t>(topic));
  }

 private:
  Index current_;
  std::array<Index, static_cast<std::size_t>(Topic::kCount)> last_{};
};

// Owns a struct that only one source file defines, which keeps slow headers out of all others.
template <class T>
using Opaque = std::unique_ptr<T, void (*)(T*)>;
template <class T>
Opaque<T> make_opaque() {
  return {new T, [](T* object) { delete object; }};
}

}  // namespace drover::cluster
