#pragma once

#include "core/hooks/news.h"
#include "programs/lifecycle/cloud/kubernetes/api.h"

namespace drover::cloud::kubernetes {

// Records the Events that lifecycle-manager has for this news, if any.
Status record_events(Api& api, const hooks::News& news);

}  // namespace drover::cloud::kubernetes
