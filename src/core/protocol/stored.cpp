#include "core/protocol/stored.h"

#include <set>

#include "base/codec.h"
#include "core/cluster/layout.h"
#include "core/node/layout.h"

namespace drover::protocol {

struct Header {
  int format = kFormatVersion;
  cluster::Counters counters;  // In a server's store.
  BootClock clock;             // In a node's.
};
LAYOUT(Header, FIELD(1, format), FIELD(2, counters), FIELD(3, clock))

struct HeaderStart {
  int format = 0;
};
LAYOUT(HeaderStart, FIELD(1, format))

namespace {

// The version comes first, so that it can be read whatever follows.
Result<Header> read_header(std::string_view bytes) {
  const int format = TRY(read_row<HeaderStart>(durable::kHeaderRow, bytes)).format;
  if (format >= 1 && format <= kFormatVersion) return read_row<Header>(durable::kHeaderRow, bytes);
  return unavailable("the store has format version {}, and this Drover reads only up to version {}",
                     format, kFormatVersion);
}

std::string row_of(const cluster::Record& record) {
  const auto* version = std::get_if<cluster::Ref<cluster::JobVersion>>(&record);
  if (version == nullptr || (*version)->shared_groups == 0) return to_bytes(record);
  cluster::JobVersion bare = **version;
  bare.spec.task_groups = {};
  return to_bytes(cluster::Record(std::make_shared<const cluster::JobVersion>(std::move(bare))));
}

Result<Header> read_header(const durable::Rows& rows) {
  if (rows.empty()) return Header{};
  if (!rows.contains(durable::kHeaderRow))
    return invalid("the store is damaged: row {} is missing", durable::kHeaderRow);
  return read_header(rows.at(durable::kHeaderRow));
}

}  // namespace

durable::Batch encode_changes(const cluster::Counters& counters, const cluster::Changes& changes) {
  durable::Batch batch;
  for (const auto& [serial, change] : changes) {
    batch.emplace_hint(batch.end(), serial,
                       change.after ? std::optional(row_of(*change.after)) : std::nullopt);
  }
  batch[durable::kHeaderRow] = to_bytes(Header{.counters = counters});
  return batch;
}

durable::Batch encode_whole(const cluster::Counters& counters,
                            const std::vector<cluster::Record>& records) {
  durable::Batch batch = encode_changes(counters, {});
  for (const cluster::Record& record : records) batch[cluster::serial_of(record)] = row_of(record);
  return batch;
}

std::vector<cluster::Record> ClusterUpdate::records() const {
  std::vector<cluster::Record> all;
  all.reserve(changes.size());
  for (const auto& [serial, change] : changes) {
    if (change.after) all.push_back(*change.after);
  }
  return all;
}

Result<ClusterUpdate> decode_cluster(const durable::Update& update) {
  ClusterUpdate decoded{update.is_whole, {}, {}};
  if (update.batch.empty()) return decoded;
  const std::optional<std::string>* header = lookup(update.batch, durable::kHeaderRow);
  if (header == nullptr || !*header) return unavailable("the store has no header");
  decoded.counters = TRY(read_header(**header)).counters;
  for (const auto& [key, bytes] : update.batch) {
    if (key == durable::kHeaderRow) continue;
    cluster::Change& change = decoded.changes.try_emplace(decoded.changes.end(), key)->second;
    if (bytes) change.after = TRY(read_row<cluster::Record>(key, *bytes));
  }
  if (update.is_whole) TRY(cluster::check_references(decoded.records()));
  return decoded;
}

Result<cluster::State> decode_cluster(durable::Rows rows) {
  const Header header = TRY(read_header(rows));
  rows.erase(durable::kHeaderRow);
  std::vector<cluster::Record> records;
  records.reserve(rows.size());
  // Each row is erased once read, so that the next record can reuse its memory.
  for (auto row = rows.begin(); row != rows.end(); row = rows.erase(row))
    records.push_back(TRY(read_row<cluster::Record>(row->first, row->second)));
  TRY(cluster::check_references(records));
  return cluster::State(header.counters, records);
}

durable::Batch encode_changes(const BootClock& clock, const node::Runner::Output& output) {
  durable::Batch batch;
  for (const auto& [serial, record] : output.changes) {
    batch[serial] = record ? std::optional(to_bytes(*record)) : std::nullopt;
  }
  batch[durable::kHeaderRow] = to_bytes(Header{.clock = clock});
  return batch;
}

Result<StoredNode> decode_node(const durable::Rows& rows) {
  StoredNode stored{TRY(read_header(rows)).clock, {}};
  for (const auto& [key, bytes] : rows) {
    if (key != durable::kHeaderRow)
      stored.records.push_back(TRY(read_row<node::Record>(key, bytes)));
  }
  return stored;
}

Status check_references(const StoredNode& stored) {
  std::set<Uuid> specs;
  for (const node::Record& record : stored.records) {
    if (const auto* spec = std::get_if<node::StoredSpec>(&record)) specs.insert(spec->spec.id);
  }
  for (const node::Record& record : stored.records) {
    const auto* alloc = std::get_if<node::Alloc>(&record);
    if (alloc != nullptr && !specs.contains(alloc->assignment.spec))
      return invalid("the store is damaged: the job of row {} is missing", alloc->serial);
  }
  return {};
}

}  // namespace drover::protocol
