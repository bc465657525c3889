#include "io/store/packing.h"

#include <zstd.h>

#include "base/check.h"
#include "base/codec.h"

namespace drover::store {
namespace packing {

struct Row {
  std::uint64_t key = 0;
  std::optional<std::string> value;
};
struct Content {
  bool is_whole = false;
  std::vector<Row> rows;
};
LAYOUT(Row, FIELD(1, key), FIELD(2, value))
LAYOUT(Content, FIELD(1, is_whole), FIELD(2, rows))

}  // namespace packing

std::string pack(bool is_whole, const durable::Batch& batch) {
  packing::Content content{is_whole, {}};
  content.rows.reserve(batch.size());
  for (const auto& [key, value] : batch) content.rows.push_back({key, value});
  const std::string plain = to_bytes(content);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size());
  CHECK(ZSTD_isError(size) == 0);
  packed.resize(size);
  return packed;
}

Result<durable::Update> unpack(std::string_view bytes) {
  constexpr std::uint64_t kLargest = std::uint64_t{16} << 30U;
  const std::uint64_t announced = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (announced > kLargest) return invalid("it is not in Zstandard's format, or holds over 16 GiB");
  std::string plain(announced, '\0');
  const std::size_t size = ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) return invalid("{}", ZSTD_getErrorName(size));
  packing::Content content = TRY(from_bytes<packing::Content>(plain));
  durable::Update update{content.is_whole, {}};
  for (packing::Row& row : content.rows)
    update.batch.emplace_hint(update.batch.end(), row.key, std::move(row.value));
  return update;
}

}  // namespace drover::store
