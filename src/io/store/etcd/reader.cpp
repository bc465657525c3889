#include "io/store/etcd/reader.h"

#include "base/codec.h"
#include "io/store/packing.h"

namespace drover::store::etcd {

struct EntryStart {
  int version = 0;
};
LAYOUT(EntryStart, FIELD(1, version))

namespace {

// Some builds of etcd cap a response at 4 MiB. kFewestAtOnce entries fit whatever their size.
constexpr std::uint64_t kMostBytesAtOnce = 3U << 20U;
constexpr std::int64_t kFewestAtOnce = (kMostBytesAtOnce / kPartSize) - 1;
constexpr std::int64_t kMostAtOnce = 256;

Result<Entry> entry_in(const Pair& pair) {
  const Result<EntryStart> start = from_bytes<EntryStart>(pair.value);
  if (start && start->version != kLayoutVersion)
    return invalid("the store has layout version {}, and this Drover reads only version {}",
                   start->version, kLayoutVersion);
  Result<Entry> entry = from_bytes<Entry>(pair.value);
  return entry
             ? entry
             : invalid("the key {} in etcd is damaged: {}", quote(pair.key), entry.error().message);
}

}  // namespace

Result<durable::Update> Reader::content_of(const Entry& entry, std::string_view kind) {
  std::string packed;
  for (std::size_t index = 0; index < entry.parts; ++index) {
    const Pairs part = TRY(gateway_.run(gateway_.begin().get(part_key(kind, entry, index)))).pairs;
    if (part.empty())
      return unavailable("a part of entry {} is no longer in etcd", entry.place.number);
    packed += part[0].value;
  }
  Result<durable::Update> update = unpack(packed.append(entry.tail));
  if (update) return update;
  return invalid("entry {} in etcd is damaged: {}", entry.place.number, update.error().message);
}

Result<Entry> Reader::read_base() {
  const Pairs base = TRY(gateway_.run(gateway_.begin().get(kBaseKey))).pairs;
  return base.empty() ? Entry{} : entry_in(base[0]);
}

// Each entry records the journal's size up to itself, so the last entry of a range gives the
// range's size.
Result<std::int64_t> Reader::count_that_fits(const Position& place, std::int64_t unread) {
  for (std::int64_t count = std::min(unread, kMostAtOnce); count > kFewestAtOnce; count /= 2) {
    const Pairs last =
        TRY(gateway_.run(gateway_.begin().get(entry_key(place.number + count)))).pairs;
    if (last.empty()) break;
    if (TRY(entry_in(last[0])).place.weight - place.weight <= kMostBytesAtOnce) return count;
  }
  return kFewestAtOnce;
}

Result<bool> Reader::read_on(Position& place, durable::Update& update) {
  for (std::int64_t count = kFewestAtOnce;;) {
    const std::int64_t from = place.number + 1;
    Pairs pairs =
        TRY(gateway_.run(
                gateway_.begin().get(entry_key(from), entry_key(from + count)).get(kHeadKey)))
            .pairs;
    Pair head{.value = "0"};
    if (!pairs.empty() && pairs.back().key == kHeadKey) {
      head = std::move(pairs.back());
      pairs.pop_back();
    }
    for (const Pair& pair : pairs) {
      const Entry entry = TRY(entry_in(pair));
      if (entry.place.number != place.number + 1 || entry.previous_writer != place.writer)
        return false;
      update.add(TRY(content_of(entry, "journal")));
      place = entry.place;
    }
    if (head.version == place.number) return head.value == std::to_string(place.writer);
    if (pairs.empty()) return false;
    count = TRY(count_that_fits(place, head.version - place.number));
  }
}

Result<durable::Update> Reader::catch_up() {
  Position place = this->place();
  durable::Update update;
  if (!place_ || !TRY(read_on(place, update))) {
    const Entry base = TRY(read_base());
    place = base.place;
    update = place.number == 0 ? durable::Update{true, {}} : TRY(content_of(base, "base"));
    if (!TRY(read_on(place, update)))
      return unavailable("the journal in etcd does not go on after entry {}", place.number);
  }
  place_ = place;
  return update;
}

}  // namespace drover::store::etcd
