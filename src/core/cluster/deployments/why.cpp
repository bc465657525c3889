#include "core/cluster/deployments/why.h"

#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/why.h"

namespace drover::cluster {

Explanation explanation_of(const Explainer& explainer, const Deployment& deployment) {
  const State& state = explainer.state();
  Explanation why{"deployment", deployment.id.text(), std::string(name_of(deployment.status)), {}};
  const Ref<Deployment> current = deployment_of(state, deployment.job);
  if (current != nullptr && current->id == deployment.id &&
      deployment.status != DeploymentStatus::kSuccessful)
    why.reasons = explanation_of(explainer, *state.job(deployment.job)).reasons;
  return why;
}

}  // namespace drover::cluster
