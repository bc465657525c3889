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

using ClusterRecord = std::variant<cluster::JobRecord, cluster::JobVersion, cluster::Slot,
                                   cluster::Eval, cluster::Alloc, cluster::NodeRecord>;

// The same bytes as a ClusterRecord that held it, without the copy.
template <class T>
std::string tagged(const cluster::Ref<T>& record) {
  return json_object(
      [&](JsonWriter& out) { reflect::write<reflect::Keys::kMember>(out.key(T::kTag), *record); });
}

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
  for (const auto& [serial, record] : changes) {
    std::optional<std::string>& row = batch[serial];
    if (record) row = std::visit([](const auto& held) { return tagged(held); }, *record);
  }
  batch[kHeaderRow] = to_bytes(Header{.counters = counters});
  return batch;
}

Result<cluster::State> decode_cluster(const Rows& rows) {
  const Header header = TRY(read_header(rows));
  std::vector<cluster::Record> records;
  for (const auto& [key, bytes] : rows) {
    if (key == kHeaderRow) continue;
    std::visit(
        [&]<class T>(T record) {
          records.emplace_back(std::make_shared<const T>(std::move(record)));
        },
        TRY(read_row<ClusterRecord>(key, bytes)));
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
