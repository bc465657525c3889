#include "programs/sim/script/script.h"

namespace drover::sim {

Status perform(World& world, std::string_view line) {
  static const Verbs kVerbs = [] {
    Verbs all;
    for (const auto part :
         {setting_verbs, fault_verbs, request_verbs, job_set_verbs, hook_verbs, question_verbs})
      all.merge(part());
    return all;
  }();
  const Strings words = split(line, " ");
  const auto* verb = lookup(kVerbs, words[0]);
  if (verb == nullptr) return invalid("there is no command {}", quote(words[0]));
  if (world.witness.violation()) return {};
  // "destroy n1,n2" is for each of them, at one instant.
  for (const std::string& subject : words.size() > 1 ? split(words[1], ",") : Strings{""}) {
    Strings each = words;
    if (each.size() > 1) each[1] = subject;
    Line parsed{world, {}};
    for (const std::string& clause : split(join(each, " "), " : "))
      parsed.clauses.emplace_back(clause);
    TRY((*verb)(parsed));
  }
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
