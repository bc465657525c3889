#pragma once

#include <functional>

#include "base/result.h"
#include "model/node.h"

namespace drover::model {

constexpr std::string_view kDistinctHosts = "distinct_hosts";
constexpr std::string_view kDistinctProperty = "distinct_property";

Status check_constraint(const Constraint& constraint);

// A target is a literal, or a reference such as "${meta.rack}", which a node may lack.
std::optional<std::string> resolve(const Node& node, std::string_view target);
// Whether the constraint can tell apart nodes that differ only in what is unique to each.
bool singles_out_nodes(const Constraint& constraint);

// Compiles a constraint, which must outlive the result, for testing on many nodes. The two
// `distinct_` operators depend on other allocations, so they always pass here and placement checks
// them. Compiling and testing each add their worst-case time to `cost`, in units of about 10 ns.
using NodeTest = std::function<bool(const Node&, std::size_t& cost)>;
NodeTest compile(const Constraint& constraint, std::size_t& cost);

std::string to_text(const Constraint& constraint);

// Whether `text` matches a pattern in which `*` stands for any run of characters.
bool matches_wildcard(std::string_view pattern, std::string_view text);

}  // namespace drover::model
