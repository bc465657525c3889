// A table with ordered indexes. It is slow to compile, so only source files include it.
#pragma once
#include <boost/multi_index/composite_key.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index_container.hpp>

#include "base/check.h"
#include "core/cluster/kernel/table.h"

namespace drover::cluster {

// Boost's own `key` cannot read through a pointer to const.
template <auto Member>
struct By;
template <class T, class Value, Value T::* Member>
struct By<Member> {
  using Owner = T;
  using result_type = Value;
  const Value& operator()(const T& record) const { return record.*Member; }
  const Value& operator()(const Ref<T>& record) const { return (*record).*Member; }
};

template <auto First, auto... Rest>
using ByAll = boost::multi_index::composite_key<typename By<First>::Owner, By<First>, By<Rest>...>;

// The first key identifies a record. The others end in the serial, to make them unique.
template <class T, class... Keys>
struct Indexed final
    : Table<T>,
      boost::multi_index_container<
          Ref<T>, boost::multi_index::indexed_by<boost::multi_index::ordered_unique<Keys>...>> {
  Ref<T> put(const Ref<T>& record) override {
    const auto place = this->find(this->key_extractor()(record));
    Ref<T> old = place == this->end() ? nullptr : *place;
    CHECK(old == nullptr ? this->insert(record).second : this->replace(place, record));
    return old;
  }
  Ref<T> remove(const Ref<T>& record) override {
    const auto place = this->find(this->key_extractor()(record));
    if (place == this->end()) return nullptr;
    Ref<T> old = *place;
    this->erase(place);
    return old;
  }
  void append_to(std::vector<Record>& records) const override {
    records.insert(records.end(), this->begin(), this->end());
  }
};

template <class Rows, class Key>
Rows::value_type find_in(const Rows& rows, const Key& wanted) {
  const auto found = rows.find(wanted);
  return found == rows.end() ? nullptr : *found;
}

template <class Rows, class... Prefix>
std::vector<typename Rows::value_type> with_prefix(const Rows& rows, const Prefix&... prefix) {
  const auto [first, last] = rows.equal_range(std::tie(prefix...));
  return {first, last};
}

}  // namespace drover::cluster
