#include "core/protocol/stored_hooks.h"

#include "base/codec.h"
#include "base/text.h"
#include "core/hooks/layout.h"

namespace drover::protocol {
namespace {

constexpr std::string_view kHeader = "hooks 1";

}  // namespace

durable::Batch encode_changes(const hooks::Output& output) {
  durable::Batch batch{{durable::kHeaderRow, std::string(kHeader)}};
  for (const auto& [serial, record] : output.changes)
    batch[serial] = record ? std::optional(to_bytes(*record)) : std::nullopt;
  return batch;
}

Result<std::vector<hooks::Record>> decode_hooks(const durable::Rows& rows) {
  const std::string* header = lookup(rows, durable::kHeaderRow);
  if (!rows.empty() && (header == nullptr || *header != kHeader))
    return unavailable("the store has the format {}, and this Drover reads only {}",
                       quote(header == nullptr ? "" : *header), quote(kHeader));
  std::vector<hooks::Record> records;
  for (const auto& [key, bytes] : rows) {
    if (key != durable::kHeaderRow) records.push_back(TRY(read_row<hooks::Record>(key, bytes)));
  }
  return records;
}

}  // namespace drover::protocol
