#pragma once

#include <memory>

#include "io/net/tls.h"
#include "programs/lifecycle/cloud/target.h"

namespace drover::cloud {

struct DroverAccess {
  Strings addresses;  // After a failure, the next is asked.
  std::string token;
  net::Tls::Settings tls;  // Its files are read at each call, so they may be renewed.
};

Result<std::unique_ptr<Target>> open_drover(DroverAccess access, std::string queue);

}  // namespace drover::cloud
