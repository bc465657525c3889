#pragma once

#include "model/node.h"

namespace drover::cluster {

bool in_pool(const model::Node& node, const model::Job& job);
bool in_datacenters(const model::Node& node, const model::Job& job);

// The first rule that keeps the group off the node however empty it is; empty if there is none.
std::string broken_rule(const model::Node& node, const model::Job& job, const model::Group& group);

// All three together.
bool is_eligible(const model::Node& node, const model::Job& job, const model::Group& group);

bool wants_distinct_hosts(const std::vector<model::Constraint>& constraints);

}  // namespace drover::cluster
