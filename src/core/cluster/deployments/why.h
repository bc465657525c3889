// Why a deployment waits.
#pragma once
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const Deployment& deployment);

}  // namespace drover::cluster
