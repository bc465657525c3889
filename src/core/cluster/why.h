// The registry of the subjects that `why` can explain. Each has an overload of explanation_of().
#pragma once

#include "core/cluster/allocs/why.h"
#include "core/cluster/deployments/why.h"
#include "core/cluster/jobs/why.h"
#include "core/cluster/nodes/why.h"
#include "core/cluster/sets/why.h"
