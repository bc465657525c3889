#pragma once

#include <algorithm>
#include <vector>

namespace drover {

// A stable partition. libstdc++ 12's std::stable_partition calls a deprecated function, so it is
// avoided.
template <class T>
void put_first(std::vector<T>& items, auto is_first) {
  std::vector<T> first;
  std::vector<T> rest;
  for (T& item : items) (std::invoke(is_first, item) ? first : rest).push_back(std::move(item));
  std::ranges::move(rest, std::back_inserter(first));
  items = std::move(first);
}

// Adds the item to a list that has only the latest few, oldest first.
template <class T>
void keep_latest(std::vector<T>& items, std::size_t most,
                 typename std::vector<T>::value_type item) {
  if (items.size() == most) items.erase(items.begin());
  items.push_back(std::move(item));
}

}  // namespace drover
