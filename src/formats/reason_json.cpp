#include "formats/reason_json.h"

namespace drover::formats {

void write_reason(JsonWriter& out, const model::Reason& reason) {
  out.object([&] {
    out.field("Code", name_of(reason.code))
        .field("Message", reason.message)
        .field("Since", reason.since.value_or(Instant{}))
        .field("Until", reason.until.value_or(Instant{}))
        .field("Remedy", reason.remedy);
  });
}

}  // namespace drover::formats
