// Why a job set waits.
#pragma once
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const SetRecord& set);

}  // namespace drover::cluster
