#pragma once

#include "core/hooks/settings.h"
#include "io/net/url.h"
#include "io/os/files.h"
#include "programs/lifecycle/cloud/aws/balancers.h"
#include "programs/lifecycle/cloud/intake.h"

namespace drover::cloud {

struct ServiceConfig {
  hooks::Settings hooks;
  Intake::Settings intake;
  aws::Balancers::Kinds balancers;
  os::Path data_dir;
  net::Endpoint metrics;
};

// The file in the data folder that holds the address on which the handler listens.
constexpr std::string_view kAddressFile = "address";

// Runs the hooks core until SIGINT or SIGTERM.
Status serve(const ServiceConfig& config, aws::Account& account, Target& target);

}  // namespace drover::cloud
