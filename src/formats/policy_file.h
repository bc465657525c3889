#pragma once

#include <vector>

#include "model/access.h"

namespace drover::formats {

constexpr std::size_t kMaxPolicySize = 256U << 10U;

// An ACL policy, in HCL or JSON.
Result<std::vector<model::Rule>> read_policy(std::string name, std::string_view content);

}  // namespace drover::formats
