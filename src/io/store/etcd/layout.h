#pragma once

// How rows lie in etcd. A transaction there has room for few keys and 1.5 MiB, so a commit is one
// entry of a journal, and from time to time the journal is folded into a base.
//
//   head                    the last entry's writer. Its version is that entry's number
//   journal/NUMBER          an Entry
//   base                    an Entry with all rows, as they were after the entry of its number
//   parts/KIND/NUMBER/ID/N  what does not fit into an Entry. They are put first, so an entry is
//                           there whole or not at all

#include "base/layout.h"
#include "base/result.h"
#include "base/uuid.h"

namespace drover::store::etcd {

constexpr int kLayoutVersion = 1;
constexpr std::size_t kPartSize = 512U << 10U;
constexpr const char* kHeadKey = "head";
constexpr const char* kBaseKey = "base";

// The point in the journal just after an entry.
struct Position {
  std::int64_t number = 0;
  // The writer's lease, which tells entries apart if a restore of etcd reuses numbers.
  std::int64_t writer = 0;
  std::uint64_t weight = 0;  // The total size of all entries so far, in bytes.
};
LAYOUT(Position, FIELD(1, number), FIELD(2, writer), FIELD(3, weight))

struct Entry {
  int version = kLayoutVersion;
  Position place;
  std::int64_t previous_writer = 0;
  Uuid parts_id;
  std::size_t parts = 0;
  std::string tail;  // The parts followed by the tail are the output of pack().
};
LAYOUT(Entry, FIELD(1, version), FIELD(2, place), FIELD(3, previous_writer), FIELD(4, parts_id),
       FIELD(5, parts), FIELD(6, tail))

// These sort by number.
inline std::string entry_key(std::int64_t number) { return fmt::format("journal/{:016x}", number); }
inline std::string parts_key(std::string_view kind, std::int64_t number) {
  return fmt::format("parts/{}/{:016x}", kind, number);
}
inline std::string part_key(std::string_view kind, const Entry& entry, std::size_t index) {
  return fmt::format("{}/{}/{}", parts_key(kind, entry.place.number), entry.parts_id.text(), index);
}

}  // namespace drover::store::etcd
