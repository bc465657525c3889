// Tells the keeper what each task needs, and when it has ended.
#include "core/node/runner.h"

namespace drover::node {

// order: a task is dead only after its last process has exited, so its leases last through the
// grace.
void Runner::follow_credentials(const Alloc& alloc, Now now) {
  const std::shared_ptr<const model::Job>& job = specs_.at(alloc.assignment.spec).job;
  for (const model::Task& spec : group_of(alloc).tasks) {
    const Task* task = model::uses_credentials(spec) ? alloc.find_task(spec.name) : nullptr;
    if (task == nullptr) continue;
    const Holder holder{alloc.assignment.id, spec.name};
    if (task->dead()) {
      keeper_.release(holder, now);
    } else if (!task->renderings.empty()) {
      Needs needs{job,
                  &spec,
                  {},
                  task->live() != nullptr && task->live()->started,
                  task->status.started_at.has_value()};
      for (const Rendering& rendering : task->renderings) {
        for (const model::Query& query : rendering.queries) {
          if (query.kind == model::Query::Kind::kSecret)
            needs.secrets[query] |= std::ranges::count(rendering.secret_queries, query) > 0;
        }
      }
      keeper_.follow(holder, std::move(needs), now);
    }
  }
}

void Runner::replied(const CallId& id, const Reply& reply, Now now) {
  const Alloc* alloc = find(id.holder.alloc);
  if (keeper_.hear(id, reply, now) && alloc != nullptr && !alloc->outcome)
    step(id.holder.alloc, now, [](Lifecycle&) {});
}

std::optional<model::Reason> Runner::wait_of_credentials(const Task& task,
                                                         const Alloc& alloc) const {
  std::optional<model::Reason> reason =
      keeper_.trouble_of({alloc.assignment.id, task.status.name}, now_);
  if (!reason) return std::nullopt;
  const bool has_started = task.live()->started;
  reason->message = fmt::format(
      "Task {} {}. {}", quote(task.status.name),
      has_started ? "runs on with the credentials that it has" : "waits to start", reason->message);
  if (has_started && reason->until)
    reason->message +=
        fmt::format(". The end of its first lease is {}",
                    format_instant(std::chrono::floor<std::chrono::seconds>(*reason->until)));
  if (!has_started || reason->until <= now_.wall) reason->until.reset();
  if (alloc.ending) reason->code = model::Reason::Code::kStopping;
  if (reason->remedy.empty() || alloc.ending)
    reason->remedy = model::remedy(alloc.ending ? "alloc stop -now" : "alloc stop",
                                   {alloc.assignment.id.short_text()}, job_of(alloc).namespace_);
  return reason;
}

}  // namespace drover::node
