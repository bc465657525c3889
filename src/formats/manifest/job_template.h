#pragma once

#include "formats/manifest/fields.h"
#include "model/sets/job_set.h"
#include "model/settings.h"

namespace drover::formats {

struct TemplateContext {
  const model::JobSet& set;  // The set's name, namespace and network are already filled in.
  const model::PriorityClasses* priority_classes;  // Null if they are not known here.
  bool is_in_set;  // In a JobSet, some defaults differ from those of a plain Job.
  // Volume claims are refused once, so their mounts are not reported again.
  bool claims_volumes = false;
};

// Reads a Kubernetes Job's `spec`, but for `suspend` and its TTL, into `kind.job`.
void read_job_spec(Fields& spec, const TemplateContext& context, model::ReplicatedJob& kind);

// pod.cpp. Requires: the job's one group has its `pod`.
void read_pod(Fields& pod_template, const TemplateContext& context, model::Job& job);

}  // namespace drover::formats
