#pragma once

#include <map>

#include "lang/hcl/source.h"
#include "model/problem.h"

namespace drover::formats {

// Where each block and argument was written, by the path that a model::Problem gives.
using Places = std::map<Strings, hcl::Range>;

// Each problem with its file, line, column and source line.
std::string describe(const model::Problems& problems, const Places& places,
                     const hcl::Source& source);

}  // namespace drover::formats
