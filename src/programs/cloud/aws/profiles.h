#pragma once

#include <string>

#include "base/result.h"
#include "base/text.h"

namespace drover::cloud::aws {

// A profile's settings, from AWS's two shared files. Those of the credentials file win. kNotFound
// if neither has it.
Result<StringMap> read_profile(const std::string& name);

}  // namespace drover::cloud::aws
