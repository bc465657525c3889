#pragma once

#include <functional>

#include "lang/hcl/evaluate.h"

namespace drover::hcl {

// A block as written, or one that a `dynamic` block generated. Valid only during the visit.
struct Instance {
  const std::string& type;
  const Strings& labels;
  const Range& range;
  const Body& body;
  const Scope& scope;
};

// Visits the blocks of `body` in order, with each `dynamic` block expanded.
void for_each_block(const Body& body, const Scope& scope,
                    const std::function<void(const Instance&)>& visit);

}  // namespace drover::hcl
