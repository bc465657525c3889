// Why an allocation waits.
#pragma once
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const Alloc& alloc);

// Adds the allocation's own waits. add_waits_of_plan() adds those that a plan decides.
void add_waits_of_alloc(const Explainer& explainer, const Alloc& alloc, bool is_one_of_many,
                        Reasons& reasons);

// Adds to the message how its tasks failed.
void add_cause(const Alloc& failed, model::Reason& reason);

}  // namespace drover::cluster
