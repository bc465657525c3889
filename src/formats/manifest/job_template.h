#pragma once

#include "formats/manifest/fields.h"
#include "model/sets/job_set.h"
#include "model/settings.h"

namespace drover::formats {

struct TemplateContext {
  const model::JobSet& set;                        // With its name, its namespace and its network.
  const model::PriorityClasses* priority_classes;  // Null if they are not known here.
  bool is_in_set;                                  // Then some defaults differ from a plain Job's.
  bool claims_volumes = false;  // That is refused once, and not again at each mount.
};

// Reads a Kubernetes Job's `spec`, but for `suspend` and its TTL, into `kind.job`.
void read_job_spec(Fields& spec, const TemplateContext& context, model::ReplicatedJob& kind);

// pod.cpp. Requires: the job's one group has its `pod`.
void read_pod(Fields& pod_template, const TemplateContext& context, model::Job& job);

}  // namespace drover::formats
