#pragma once

#include "base/json.h"
#include "model/sets/job_set.h"
#include "model/settings.h"

namespace drover::formats {

constexpr std::string_view kJobSetVersion = "jobset.x-k8s.io/v1alpha2";
constexpr std::string_view kGangAnnotation = "drover.io/gang";
constexpr std::string_view kExclusiveAnnotation = "alpha.jobset.sigs.k8s.io/exclusive-topology";

struct SetContext {
  std::string namespace_ = "default";  // The namespace for a manifest that names none.
  const model::PriorityClasses* priority_classes = nullptr;  // Null lets any name pass.
};

struct Acceptance {
  std::vector<model::JobSet> sets;  // To be used only if there are no errors.
  model::Problems errors;
  model::Problems warnings;
};

// The one way in for a set. Takes a JobSet, a Job, or a List of them. A replicated job may have a
// `job`, in Nomad's JSON, in place of its `template`.
Acceptance accept_manifest(const Json& manifest, const SetContext& context);

// As in "spec.replicatedJobs[0].name: ...".
std::string text_of_manifest_problem(const model::Problem& problem);

}  // namespace drover::formats
