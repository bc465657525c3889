#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

void add_reason(model::Reason reason, Reasons& reasons) {
  if (reasons.size() < Explainer::kMostReasons &&
      std::ranges::count(reasons, reason.message, &model::Reason::message) == 0)
    reasons.push_back(std::move(reason));
}

}  // namespace drover::cluster
