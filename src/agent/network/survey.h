// Finds out which modes of network the machine can offer.
#pragma once

#include "agent/network/settings.h"

namespace drover::network {

// What a link's alias says if this node made it.
std::string owner_of_links(const Settings& settings);

// As model::Conditions::networks has them. `cluster_range` is empty until a server has named it.
// Blocks.
StringMap survey_modes(const Settings& settings, const std::string& cluster_range);

}  // namespace drover::network
