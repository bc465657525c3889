#pragma once

#include <memory>

#include "cloud/target.h"

namespace drover::cloud {

Result<std::unique_ptr<Target>> open_drover(const std::string& address, std::string token,
                                            std::string queue);

}  // namespace drover::cloud
