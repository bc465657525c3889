#include "agent/server/snapshot.h"

#include "base/codec.h"
#include "base/digest.h"
#include "io/store/packing.h"

namespace drover::server {

struct SnapshotBody {
  Instant saved_at{};
  std::string saved_by;
  std::string rows;
};
LAYOUT(SnapshotBody, FIELD(1, saved_at), FIELD(2, saved_by), FIELD(3, rows))

namespace {

constexpr std::string_view kMark = "drover snapshot ";
constexpr std::string_view kVersion = "1";

std::string_view take_line(std::string_view& bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  return line;
}

Result<Snapshot> read_body(std::string_view bytes) {
  const SnapshotBody body = TRY(from_bytes<SnapshotBody>(bytes));
  const protocol::ClusterUpdate content =
      TRY(protocol::decode_cluster(TRY(store::unpack(body.rows))));
  return Snapshot{body.saved_at, body.saved_by, content.counters, content.records()};
}

}  // namespace

std::string write_snapshot(const Snapshot& snapshot) {
  const std::string body = to_bytes(
      SnapshotBody{snapshot.saved_at, snapshot.saved_by,
                   store::pack(true, protocol::encode_whole(snapshot.counters, snapshot.records))});
  return fmt::format("{}{}\n{}\n{}", kMark, kVersion, digest("SHA256", body), body);
}

Result<Snapshot> read_snapshot(std::string_view bytes) {
  if (!bytes.starts_with(kMark))
    return invalid("this is not a Drover snapshot{}",
                   bytes.starts_with("\x1f\x8b") ? ": it is gzipped, or it is Nomad's" : "");
  if (const std::string_view version = take_line(bytes).substr(kMark.size()); version != kVersion)
    return invalid("the snapshot has format version {}, and this Drover reads only version {}",
                   quote(version), kVersion);
  const std::string_view checksum = take_line(bytes);
  if (checksum != digest("SHA256", bytes))
    return invalid("the snapshot is damaged or cut short: its checksum does not match");
  Result<Snapshot> snapshot = read_body(bytes);
  return snapshot ? snapshot : invalid("cannot read the snapshot: {}", snapshot.error().message);
}

}  // namespace drover::server
