#include "core/node/runner.h"

namespace drover::node {

Status Runner::audit(Now now) const {
  std::map<Serial, Uuid> unended;
  std::map<Uuid, int> users;
  for (const auto& [id, alloc] : allocs_) {
    ++users[alloc.assignment.spec];
    if (alloc.outcome) continue;
    unended[alloc.serial] = id;
    if (!alloc.admitted && !has_newcomers_)
      return invalid("{} will never be admitted", id.short_text());

    Alloc copy = alloc;
    Random random = random_;
    std::vector<Effect> effects;
    Lifecycle life(copy, context_for(alloc, now, random, effects));
    std::optional<Instant> due = life.next_deadline();
    life.advance();
    // A schedule sees that the wall clock has been set only at its next deadline.
    const bool has_schedule = std::ranges::any_of(
        alloc.tasks, [](const Task& task) { return task.schedule_due.has_value(); });
    if (!effects.empty() && !has_schedule) pull_forward(due, now.steady);
    const Instant* indexed = lookup(deadlines_, id);
    if (due && (indexed == nullptr || *indexed > std::max(*due, now.steady)))
      return invalid("a deadline of {} is not in the index", id.short_text());
  }
  if (unended != unended_) return invalid("the index of allocations differs from the records");
  for (const auto& [id, spec] : specs_) {
    if (spec.users == 0 || spec.users != users[id])
      return invalid("the users of a job are miscounted");
  }
  return {};
}

}  // namespace drover::node
