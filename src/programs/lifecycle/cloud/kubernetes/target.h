#pragma once

#include <memory>

#include "programs/lifecycle/cloud/kubernetes/access.h"
#include "programs/lifecycle/cloud/target.h"

namespace drover::cloud::kubernetes {

std::unique_ptr<Target> open_target(Access access, std::string queue);

}  // namespace drover::cloud::kubernetes
