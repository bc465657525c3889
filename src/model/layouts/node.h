// How a node's description is stored and sent.
#pragma once

#include "base/layout.h"
#include "model/capacity.h"
#include "model/layouts/job.h"
#include "model/node.h"
#include "model/termination_notice.h"

namespace drover::model {

LAYOUT(Capacity, FIELD(1, cpu), FIELD(2, memory_mb), FIELD(3, disk_mb))
LAYOUT(Allotment, FIELD(1, capacity), FIELD(2, ports), FIELD(3, cores), FIELD(4, may_burst),
       FIELD(5, addresses))

LAYOUT(Conditions, FIELD(1, unfit), FIELD(2, memory_pressure), FIELD(3, disk_pressure),
       FIELD(4, ailing_drivers), FIELD(5, notice_trouble), FIELD(6, networks))
LAYOUT(HostNetwork, FIELD(1, address), FIELD(2, reserved_ports), FIELD(3, cidr),
       FIELD(4, interface))
LAYOUT(Node, FIELD(1, id), FIELD(2, name), FIELD(3, datacenter), FIELD(4, region),
       FIELD(5, node_class), FIELD(6, node_pool), FIELD(7, address), FIELD(8, attributes),
       FIELD(9, meta), FIELD(10, drivers), FIELD(11, total), FIELD(12, reserved),
       FIELD(13, reserved_ports), FIELD(14, cores), FIELD(15, mhz_per_core),
       FIELD(16, min_dynamic_port), FIELD(17, max_dynamic_port), FIELD(18, max_kill_timeout),
       FIELD(19, taints), FIELD(20, conditions), FIELD(21, host_volumes), FIELD(22, features),
       FIELD(23, host_networks), FIELD(24, bridge_subnets), FIELD(25, cluster_subnet))

ENUM_LAYOUT(TerminationNotice::Kind, kAdvice, kDeadline, kShutdown)
LAYOUT(TerminationNotice, FIELD(1, id), FIELD(2, kind), FIELD(3, cause), FIELD(4, time_left))

}  // namespace drover::model
