// The fields that the API's types take from types that are declared elsewhere.
#include "agent/api/types/job_sets.h"
#include "agent/api/types/jobs.h"
#include "agent/api/types/settings.h"
#include "base/reflect.h"
#include "formats/job_json.h"

namespace drover::model {

void write_fields(JsonWriter& out, const Job& job) { formats::write_job_fields(out, job); }

void read_fields(const Json& json, Job& job) { std::ignore = formats::read_job_fields(json, job); }

void write_fields(JsonWriter& out, const SchedulerConfig& config) {
  reflect::write_members<reflect::Keys::kNomad>(out, config);
}

void read_fields(const Json& json, SchedulerConfig& config) {
  std::ignore = reflect::read<reflect::Keys::kNomad>(json, config);
}

}  // namespace drover::model

namespace drover::api::types {

void write_fields(JsonWriter& out, const OtherMetadata& metadata) {
  for (const auto& member : metadata.others) write_json(out.key(member.key()), member.value());
}

}  // namespace drover::api::types
