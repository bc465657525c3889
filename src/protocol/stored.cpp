#include "protocol/stored.h"

#include "protocol/codec.h"

namespace drover::protocol {

struct Header {
  int format = kFormatVersion;
  cluster::Counters counters;  // In a server's store.
  BootClock clock;             // In a node's.
};
DESCRIBE(Header, format, counters, clock)

namespace {

constexpr std::uint64_t kHeaderRow = 0;

template <class T>
Result<T> read_row(std::uint64_t key, std::string_view bytes) {
  Result<T> value = from_bytes<T>(bytes);
  if (!value) return unavailable("stored record {} is damaged: {}", key, value.error().message);
  return value;
}

Result<Header> read_header(const Rows& rows) {
  if (rows.empty()) return Header{};
  if (!rows.contains(kHeaderRow)) return unavailable("the store has no header");
  Header header = TRY(read_row<Header>(kHeaderRow, rows.at(kHeaderRow)));
  if (header.format == kFormatVersion) return header;
  return unavailable("the store has format version {}, and this Drover reads only version {}",
                     header.format, kFormatVersion);
}

}  // namespace

Batch encode_changes(const cluster::Counters& counters, const cluster::Changes& changes) {
  Batch batch;
  for (const auto& [serial, change] : changes) {
    batch.emplace_hint(batch.end(), serial,
                       change.after ? std::optional(to_bytes(*change.after)) : std::nullopt);
  }
  batch[kHeaderRow] = to_bytes(Header{.counters = counters});
  return batch;
}

Result<cluster::State> decode_cluster(const Rows& rows) {
  const Header header = TRY(read_header(rows));
  std::vector<cluster::Record> records;
  for (const auto& [key, bytes] : rows) {
    if (key != kHeaderRow) records.push_back(TRY(read_row<cluster::Record>(key, bytes)));
  }
  return cluster::State(header.counters, records);
}

Batch encode_changes(const BootClock& clock, const node::Runner::Output& output) {
  Batch batch;
  for (const auto& [serial, record] : output.changes) {
    batch[serial] = record ? std::optional(to_bytes(*record)) : std::nullopt;
  }
  batch[kHeaderRow] = to_bytes(Header{.clock = clock});
  return batch;
}

Result<StoredNode> decode_node(const Rows& rows) {
  StoredNode stored{TRY(read_header(rows)).clock, {}};
  for (const auto& [key, bytes] : rows) {
    if (key != kHeaderRow) stored.records.push_back(TRY(read_row<node::Record>(key, bytes)));
  }
  return stored;
}

}  // namespace drover::protocol
