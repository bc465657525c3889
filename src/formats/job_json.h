#pragma once

#include "base/json.h"
#include "base/json_writer.h"
#include "model/job.h"
#include "model/problem.h"

namespace drover::formats {

// The one way in for a job: applies defaults, refuses what Drover cannot run, and validates.
tl::expected<model::Job, model::Problems> accept_job(const Json& json);

// Writes the job's fields, under Nomad's names, into an object that is open.
void write_job_fields(JsonWriter& out, const model::Job& job);
// Checks only the types of the fields. accept_job() does the full validation.
Status read_job_fields(const Json& json, model::Job& job);
Json to_json(const model::Job& job);

}  // namespace drover::formats
