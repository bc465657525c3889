#include <set>

#include "model/validate.h"

namespace drover::model {
namespace {

void validate_periodic(const Periodic& periodic, const Place& place) {
  place.require(!periodic.spec.empty() || !periodic.specs.empty(), "", "Must specify a spec");
  place.require(periodic.spec.empty() || periodic.specs.empty(), "cron",
                "Only cron or crons may be used");
  place.require(periodic.spec_type == "cron", "", "Unknown periodic specification type {}",
                quote(periodic.spec_type));
  if (const auto times = launch_times(periodic, {}, {}); !times)
    place.report(times.error().message);
}

void validate_parameterized(const Parameterized& rules, const Place& place) {
  place.require(
      rules.payload == "optional" || rules.payload == "required" || rules.payload == "forbidden",
      "payload", "Unknown payload requirement: {}", quote(rules.payload));
  const std::set<std::string> required(rules.meta_required.begin(), rules.meta_required.end());
  for (const std::string& key : rules.meta_optional) {
    place.require(!required.contains(key), "meta_optional",
                  "Required and optional meta keys should be disjoint, and {} is in both",
                  quote(key));
  }
}

}  // namespace

void validate_launches(const Job& job, const Place& place) {
  place.require(job.is_batch() || !job.periodic, "periodic",
                R"(Periodic can only be used with "batch" or "sysbatch" scheduler)");
  place.require(job.is_batch() || !job.parameterized_job, "parameterized",
                R"(Parameterized job can only be used with "batch" or "sysbatch" scheduler)");
  if (job.periodic) validate_periodic(*job.periodic, place.at("periodic"));
  if (job.parameterized_job)
    validate_parameterized(*job.parameterized_job, place.at("parameterized"));
}

}  // namespace drover::model
