// The registry of the features' listeners and modules. A step runs the modules in this order.

#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/transitions.h"
#include "core/cluster/catalog/queries.h"
#include "core/cluster/collection/collector.h"
#include "core/cluster/jobs/scheduler.h"
#include "core/cluster/jobs/wakeups.h"
#include "core/cluster/keyring/keys.h"
#include "core/cluster/networks/peers.h"
#include "core/cluster/nodes/reviews.h"
#include "core/cluster/nodes/zone_brakes.h"
#include "core/cluster/sets/wakeups.h"
#include "core/cluster/settings/requests.h"
#include "core/cluster/variables/locks.h"
#include "core/cluster/variables/requests.h"

namespace drover::cluster {

void add_features(Cluster& cluster) {
  check_alloc_transitions(cluster);
  // Jobs hear of an allocation's end before sets do, since a set then charges it to its slot.
  wake_jobs_on_changes(cluster);
  add_node_reviews(cluster);
  add_zone_brakes(cluster);
  add_sets(cluster);
  add_scheduler(cluster);
  add_collector(cluster);
  add_outbox(cluster);
  add_cluster_network(cluster);
  add_catalog(cluster);
  add_variables(cluster);
  add_locks(cluster);
  add_keyring(cluster);
  add_built_in_scopes(cluster);
}

}  // namespace drover::cluster
