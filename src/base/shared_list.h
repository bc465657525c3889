#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace drover {

// A list whose copies share their items until one is changed.
template <class T>
class SharedList {
 public:
  [[nodiscard]] const std::vector<T>& items() const {
    static const std::vector<T> kNone;
    return items_ == nullptr ? kNone : *items_;
  }
  [[nodiscard]] auto begin() const { return items().begin(); }
  [[nodiscard]] auto end() const { return items().end(); }
  [[nodiscard]] std::size_t size() const { return items().size(); }
  [[nodiscard]] bool empty() const { return items().empty(); }
  const T& operator[](std::size_t index) const { return items()[index]; }

  // Requires: the result is not used once this list has been copied again.
  std::vector<T>& edit() {
    if (items_.use_count() != 1) items_ = std::make_shared<std::vector<T>>(items());
    return *items_;
  }

  // Returns the same pointer for all lists that share their items.
  [[nodiscard]] const void* identity() const { return items_.get(); }
  bool operator==(const SharedList& other) const {
    return items_ == other.items_ || items() == other.items();
  }

 private:
  std::shared_ptr<std::vector<T>> items_;
};

}  // namespace drover
