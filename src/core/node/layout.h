// How a node's records are stored.
#pragma once

#include "base/layout.h"
#include "core/node/records.h"
#include "model/layouts/orders.h"

namespace drover::node {

LAYOUT(Timetable, FIELD(1, signal_at), FIELD(2, kill_at), FIELD(3, set_by))
LAYOUT(Waiting)
ENUM_LAYOUT(UserTurn, kNone, kThisTask, kAllTasks)
LAYOUT(Live, FIELD(1, run), FIELD(2, started), FIELD(3, restart_asked), FIELD(4, stop),
       FIELD(5, stop_begun), FIELD(6, signal_announced), FIELD(7, awaits),
       FIELD(8, start_called_off), FIELD(9, is_unhealthy), FIELD(10, awaits_turn), FIELD(11, limit),
       FIELD(12, started_with), FIELD(13, user_turn), FIELD(14, change),
       NO_FIELD(is_stopped_by_limit))
LAYOUT(BackingOff, FIELD(1, until))
LAYOUT(Dead)
LAYOUT(Rendering, FIELD(1, queries), FIELD(2, digest), FIELD(3, trouble), FIELD(4, remedy),
       FIELD(5, edition), FIELD(6, due), FIELD(7, stale_since), NO_FIELD(secret_queries))
LAYOUT(Task, FIELD(1, phase), FIELD(2, status), FIELD(3, attempts), FIELD(4, interval_start),
       FIELD(5, renderings), FIELD(6, is_rendering), FIELD(7, follows_reboot),
       FIELD(8, service_values), FIELD(9, driver_addresses), NO_FIELD(schedule_due),
       NO_FIELD(is_being_adopted))
LAYOUT(Ending, FIELD(1, outcome), FIELD(2, urgency), FIELD(3, since), FIELD(4, timed_out),
       FIELD(5, deadline), FIELD(6, poststop_from))
ENUM_LAYOUT(CheckStatus, kPending, kPassing, kWarning, kCritical)
LAYOUT(CheckState, FIELD(1, epoch), FIELD(2, status), FIELD(3, began), FIELD(4, changed_at),
       FIELD(5, output))
ENUM_LAYOUT(SetupStage, kFolder, kDisk, kTaskFolder, kSecrets, kNetwork)
LAYOUT(RecordedStage, FIELD(1, stage), FIELD(2, is_made))
LAYOUT(Setup, FIELD(1, recorded), NO_FIELD(is_under_way), NO_FIELD(is_called_off),
       NO_FIELD(progress))
LAYOUT(Alloc, FIELD(1, serial), FIELD(2, assignment), FIELD(3, tasks), FIELD(4, runs),
       FIELD(5, admitted), FIELD(6, began), FIELD(7, ending), FIELD(8, outcome),
       FIELD(9, forgotten), FIELD(10, checks), FIELD(11, has_lost_files), FIELD(12, turns_asked),
       FIELD(13, boot), FIELD(14, setup), FIELD(15, addresses))
LAYOUT(StoredSpec, FIELD(1, serial), FIELD(2, spec))
LAYOUT(Countdown, FIELD(1, notice), FIELD(2, boot), FIELD(3, deadline), FIELD(4, system_from),
       FIELD(5, overrun))
LAYOUT(Membership, FIELD(1, serial), FIELD(2, cluster), FIELD(3, heartbeat_ttl), FIELD(4, meta),
       FIELD(5, alone_since), FIELD(6, has_acls), FIELD(7, orders_version), FIELD(8, termination))

LAYOUT(Holder, FIELD(1, alloc), FIELD(2, task))
LAYOUT(Credential, FIELD(1, query), FIELD(2, due), FIELD(3, text), FIELD(4, versioned_mount),
       FIELD(5, lease), FIELD(6, token), FIELD(7, ttl), FIELD(8, expires_at),
       FIELD(9, is_renewable), FIELD(10, is_superseded), FIELD(11, is_revoked), NO_FIELD(trouble),
       NO_FIELD(call), NO_FIELD(called_at), NO_FIELD(login_identity),
       NO_FIELD(login_identity_until), NO_FIELD(was_renewed), NO_FIELD(follows_token))
LAYOUT(TaskCredentials, FIELD(1, holder), FIELD(2, vault), FIELD(3, vault_namespace),
       FIELD(4, role), FIELD(5, policies), FIELD(6, held))
LAYOUT(SealedCredentials, FIELD(1, serial), FIELD(2, bytes))

VARIANT_LAYOUT(TaskPhase, Waiting, Live, BackingOff, Dead)
VARIANT_LAYOUT(Record, StoredSpec, Alloc, Membership, SealedCredentials)

}  // namespace drover::node
