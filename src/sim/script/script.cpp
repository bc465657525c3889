#include "sim/script/script.h"

namespace drover::sim {

Status perform(World& world, std::string_view line) {
  static const Verbs kVerbs = [] {
    Verbs all;
    for (const auto part : {setting_verbs, fault_verbs, request_verbs, question_verbs})
      all.merge(part());
    return all;
  }();
  Line parsed{world, {}};
  for (const std::string& clause : split(line, " : ")) parsed.clauses.emplace_back(clause);
  const auto* verb = lookup(kVerbs, parsed.head().word(0));
  if (verb == nullptr) return invalid("there is no command {}", quote(parsed.head().word(0)));
  if (world.witness.violation()) return {};
  TRY((*verb)(parsed));
  world.advance(0s);
  return {};
}

cluster::Ref<model::Alloc> alloc_named(const Clause& head, const cluster::State& state) {
  const auto jobs = state.incarnations({"default", head.word(1)});
  cluster::Refs<model::Alloc> allocs = state.allocs_of(jobs.empty() ? 0 : jobs.back()->serial);
  if (head.has("index"))
    std::erase_if(allocs, [&](const auto& alloc) {
      return std::to_string(alloc->slot.index) != head.text("index");
    });
  return allocs.empty() ? nullptr : allocs.back();
}

}  // namespace drover::sim
