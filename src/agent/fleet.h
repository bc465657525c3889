#pragma once

#include "base/result.h"
#include "io/net/tls.h"
#include "io/net/url.h"
#include "model/node.h"

namespace drover::agent {

struct FleetConfig {
  std::optional<net::Tls> tls{};
  std::string join_token{};
  net::Endpoint server;
  int count = 0;
  model::Node node;  // The template for every node. Its name is the prefix of their names.
  Strings datacenters;
  std::optional<Duration> run_for;  // How long a batch job's tasks take; for ever if unset.
};

// Joins nodes that run the real node core and only pretend to start processes, until SIGINT or
// SIGTERM.
Status run_fleet(const FleetConfig& config);

}  // namespace drover::agent
