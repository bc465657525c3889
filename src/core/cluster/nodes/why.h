// Why a node or a zone waits.
#pragma once
#include "core/cluster/kernel/explainer.h"

namespace drover::cluster {

// Mentions only work in the namespaces that `may_see` accepts, or in all if that is unset.
Explanation explanation_of(const Explainer& explainer, const NodeRecord& record,
                           const std::function<bool(const std::string&)>& may_see = {});
Explanation explanation_of_zone(const Explainer& explainer, const std::string& name);
std::optional<model::Reason> out_of_touch(const Explainer& explainer, Uuid node);
model::Reason awaits_turn(const Explainer& explainer, const NodeRecord& record);

}  // namespace drover::cluster
