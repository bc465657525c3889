#pragma once

#include "programs/sim/script/clause.h"
#include "programs/sim/world.h"

namespace drover::sim {

// The language of tests/scenarios/README.md.

// Carries out one command, and all that follows from it at the same instant. An error is the
// script's own mistake.
Status perform(World& world, std::string_view line);

struct Line {
  World& world;
  std::vector<Clause> clauses;

  [[nodiscard]] const Clause& head() const { return clauses[0]; }
};
using Verbs = std::map<std::string_view, Status (*)(const Line&)>;

Verbs setting_verbs();
Verbs fault_verbs();
Verbs request_verbs();
Verbs job_set_verbs();
Verbs hook_verbs();
Verbs question_verbs();

// The last allocation in the last slot of the job that the line names, or in slot `index=N`; null
// if there is none.
cluster::Ref<model::Alloc> alloc_named(const Clause& head, const cluster::State& state);

}  // namespace drover::sim
