#include "model/settings.h"

namespace drover::model {

bool SchedulerConfig::lets_preempt(const Job& job) const {
  const PreemptionConfig& may = preemption_config;
  if (job.is_system())
    return job.is_batch() ? may.sys_batch_scheduler_enabled : may.system_scheduler_enabled;
  return job.is_batch() ? may.batch_scheduler_enabled : may.service_scheduler_enabled;
}

Status SchedulerConfig::check() const {
  if (scheduler_algorithm == "binpack" || scheduler_algorithm == "spread") return {};
  return invalid("invalid scheduler algorithm {}: use binpack or spread",
                 quote(scheduler_algorithm));
}

}  // namespace drover::model
