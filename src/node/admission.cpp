// exit-releases: the server may assign room that is still being vacated. Whatever it believes,
// a newcomer starts here only after the exits that make room for it.

#include <algorithm>

#include "node/runner.h"

namespace drover::node {

const model::Job& Runner::job_of(const Alloc& alloc) const {
  return *specs_.at(alloc.assignment.spec).job;
}

model::Capacity Runner::demand_of(const Alloc& alloc) const {
  return model::demand_of(*job_of(alloc).find_group(alloc.assignment.group));
}

// What the newcomer must wait for; empty if nothing.
std::string Runner::obstacle(const Alloc& newcomer, const std::vector<const Alloc*>& leaving,
                             const model::Capacity& held) const {
  const model::Assignment& mine = newcomer.assignment;
  for (const Alloc* other : leaving) {
    const model::Assignment& theirs = other->assignment;
    const std::string exit = fmt::format("allocation {} to exit", theirs.id.short_text());
    if (theirs.index == mine.index && theirs.group == mine.group &&
        job_of(*other).key() == job_of(newcomer).key()) {
      return exit + ", which this one replaces";
    }
    for (const model::Port& port : mine.ports) {
      const auto clashes = [&](const model::Port& taken) { return model::collide(port, taken); };
      if (std::ranges::any_of(theirs.ports, clashes))
        return fmt::format("{} and free port {}", exit, port.value);
    }
  }
  const std::string_view lacking = (held + demand_of(newcomer)).excess_over(node_.usable());
  if (leaving.empty() || lacking.empty()) return "";
  return fmt::format("allocation {} to exit and free its {}",
                     leaving[0]->assignment.id.short_text(), lacking);
}

void Runner::admit_newcomers(Now now) {
  if (!has_newcomers_) return;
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
    held = held + demand_of(alloc);
    if (alloc.ending) leaving.push_back(&alloc);
  }
  for (Alloc* alloc : newcomers) {
    const std::string wait = obstacle(*alloc, leaving, held);
    if (wait.empty()) {
      alloc->admitted = true;
      held = held + demand_of(*alloc);
      step(alloc->assignment.id, now, [](Lifecycle&) {});
      continue;
    }
    has_newcomers_ = true;
    const bool explained = alloc->tasks.front().status.events.size() > 1;
    if (!explained) step(alloc->assignment.id, now, [&](Lifecycle& life) { life.wait_for(wait); });
  }
}

}  // namespace drover::node
