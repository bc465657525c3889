// The registry of the features' layouts. A new type of record goes at the end of the list.
#pragma once

#include "core/cluster/access/layout.h"
#include "core/cluster/deployments/layout.h"
#include "core/cluster/jobs/layout.h"
#include "core/cluster/keyring/layout.h"
#include "core/cluster/nodes/layout.h"
#include "core/cluster/restores/layout.h"
#include "core/cluster/sets/layout.h"
#include "core/cluster/settings/layout.h"
#include "core/cluster/sign_in/layout.h"
#include "core/cluster/variables/layout.h"
#include "model/layouts/server.h"

namespace drover::cluster {

LAYOUT(Counters, FIELD(1, index), FIELD(2, last_serial), FIELD(3, cluster),
       FIELD(4, key_fingerprint), FIELD(5, bootstrapped_at))

VARIANT_LAYOUT(Record, Ref<JobRecord>, Ref<JobVersion>, Ref<Slot>, Ref<Eval>, Ref<Alloc>,
               Ref<NodeRecord>, Ref<Scope>, Ref<Settings>, Ref<Zone>, Ref<Deployment>,
               Ref<SealedVariable>, Ref<SetRecord>, Ref<Policy>, Ref<Token>, Ref<Restoration>,
               Ref<SharedGroups>, Ref<ReportedAlloc>, Ref<RootKey>, Ref<AclRole>, Ref<AuthMethod>,
               Ref<BindingRule>)

}  // namespace drover::cluster
