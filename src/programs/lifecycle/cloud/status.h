#pragma once

#include "core/hooks/handler.h"

namespace drover::cloud {

// The list that docs/lifecycle.md describes.
std::string status_json(const hooks::Handler& handler, Now now);

}  // namespace drover::cloud
