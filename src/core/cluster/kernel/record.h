// What the kernel knows of every record.
#pragma once
#include <boost/mp11.hpp>

#include "core/cluster/record_types.h"

namespace drover::cluster {

using Code = model::Reason::Code;
using Counts = std::map<std::string, int, std::less<>>;

template <class T>
constexpr std::size_t kKindOf = boost::mp11::mp_find<Record, Ref<T>>::value;

Serial serial_of(const Record& record);

// Another record that must exist as long as this one does. Serial 0 stands for none.
struct Reference {
  std::size_t kind = 0;
  Serial serial = 0;
};
template <class T>
Reference reference_to(Serial serial) {
  return {kKindOf<T>, serial};
}

// How a record is tied to the rest. Each type gives this by an overload of links_of().
struct Links {
  Topic topic;
  Serial job = 0;  // A change to the record counts as a change to this job.
  std::array<Reference, 2> others{};
  Uuid node{};
};

struct Counters {
  Index index = 1;
  Serial last_serial = 0;
  Uuid cluster;  // Chosen when the store is new.
  std::string key_fingerprint{};
  Index bootstrapped_at = 0;  // The first management token's index, even once that is deleted.
};

// One side of a change, if it is a T.
template <class T>
Ref<T> as(const std::optional<Record>& side) {
  const auto* record = side ? std::get_if<Ref<T>>(&*side) : nullptr;
  return record == nullptr ? nullptr : *record;
}

// What became of one record over some steps. A side is empty where it did not exist.
struct Change {
  std::optional<Record> before;
  std::optional<Record> after;
};

using Changes = std::map<Serial, Change>;

}  // namespace drover::cluster
