#pragma once

#include "base/json.h"
#include "base/result.h"

namespace drover::formats {

// Each reads the HCL of `namespace apply`, `node pool apply` or `var put`, and gives the API's
// JSON.
Result<Json> read_namespace_file(std::string name, std::string_view content);
Result<Json> read_node_pool_file(std::string name, std::string_view content);
Result<Json> read_variable_file(std::string name, std::string_view content);

}  // namespace drover::formats
