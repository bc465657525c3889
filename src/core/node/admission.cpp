// exit-releases: the server may assign room that is still being vacated. Whatever it believes,
// a newcomer starts here only after the exits that make room for it.

#include <algorithm>

#include "base/probe.h"
#include "core/node/runner.h"
#include "core/resources/demand.h"

namespace drover::node {

std::set<int> Runner::taken_cores() const {
  std::set<int> taken;
  for (const auto& [serial, id] : unended_) {
    const Alloc& alloc = allocs_.at(id);
    const std::vector<int>& cores = alloc.assignment.allotment.cores;
    if (alloc.admitted) taken.insert(cores.begin(), cores.end());
  }
  return taken;
}

// What the newcomer must wait for; empty if nothing.
std::optional<model::Reason> Runner::obstacle(const Alloc& newcomer,
                                              const std::vector<const Alloc*>& leaving,
                                              const model::Capacity& held) const {
  const model::Assignment& mine = newcomer.assignment;
  const auto exit_of = [&](const Alloc& other, std::string_view why) {
    const std::string id = other.assignment.id.short_text();
    return model::Reason{
        .code = model::Reason::Code::kStopping,
        .message = fmt::format("Waiting for allocation {} to exit{}", id, why),
        .since = newcomer.tasks.front().status.events.front().time,
        // The reason's readers may have no right to know of another namespace.
        .remedy = job_of(other).namespace_ == job_of(newcomer).namespace_
                      ? model::remedy("alloc stop -now", {id}, job_of(other).namespace_)
                      : ""};
  };
  for (const Alloc* other : leaving) {
    const model::Assignment& theirs = other->assignment;
    const auto exit = [&](std::string_view why) { return exit_of(*other, why); };
    if (theirs.index == mine.index && theirs.group == mine.group &&
        job_of(*other).key() == job_of(newcomer).key()) {
      return exit(", which this one replaces");
    }
    if (std::ranges::count(mine.after, theirs.id) > 0) return exit(", which this one preempted");
    if (const std::string item = resources::conflict(mine.allotment, theirs.allotment);
        !item.empty())
      return exit(" and free " + item);
  }
  const std::string_view lacking = (held + mine.allotment.capacity).excess_over(node_->usable());
  if (leaving.empty() || lacking.empty()) return std::nullopt;
  probe<"a newcomer waits for room that is being vacated">();
  return exit_of(*leaving[0], fmt::format(" and free its {}", lacking));
}

void Runner::admit_newcomers(Now now) {
  if (!has_newcomers_ || held_until_) return;
  has_newcomers_ = false;
  std::vector<Alloc*> newcomers;
  std::vector<const Alloc*> leaving;
  model::Capacity held;
  for (const auto& [serial, id] : unended_) {
    Alloc& alloc = allocs_.at(id);
    if (!alloc.admitted) {
      newcomers.push_back(&alloc);
      continue;
    }
    held = held + alloc.assignment.allotment.capacity;
    if (alloc.ending) leaving.push_back(&alloc);
  }
  for (Alloc* alloc : newcomers) {
    const std::optional<model::Reason> wait = obstacle(*alloc, leaving, held);
    if (!wait) {
      obstacles_.erase(alloc->assignment.id);
      alloc->admitted = true;
      held = held + alloc->assignment.allotment.capacity;
      step(alloc->assignment.id, now, [](Lifecycle&) {});
      continue;
    }
    has_newcomers_ = true;
    if (std::exchange(obstacles_[alloc->assignment.id], *wait) == *wait) continue;
    const bool is_noted = alloc->tasks.front().status.events.size() > 1;
    step(alloc->assignment.id, now, [&](Lifecycle& life) {
      if (!is_noted) life.wait_for(wait->message);
    });
  }
}

}  // namespace drover::node
