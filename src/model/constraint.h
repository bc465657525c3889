#pragma once

#include "base/result.h"
#include "model/node.h"

namespace drover::model {

constexpr std::string_view kDistinctHosts = "distinct_hosts";

Status check_constraint(const Constraint& constraint);
// `distinct_hosts` depends on other allocations, so it is left to placement and holds here.
bool satisfies(const Node& node, const Constraint& constraint);
std::string to_text(const Constraint& constraint);

// Whether `text` matches a pattern in which `*` stands for any run of characters.
bool matches_wildcard(std::string_view pattern, std::string_view text);

}  // namespace drover::model
