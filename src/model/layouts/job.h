// How jobs and job sets are stored and sent.
#pragma once

#include "base/layout.h"
#include "model/job.h"
#include "model/launch.h"
#include "model/service.h"
#include "model/sets/job_set.h"
#include "model/sets/pod.h"
#include "model/sets/role.h"
#include "model/storage.h"
#include "model/taint.h"

namespace drover::model {

LAYOUT(Constraint, FIELD(1, l_target), FIELD(2, operand), FIELD(3, r_target))
LAYOUT(Affinity, FIELD(1, l_target), FIELD(2, operand), FIELD(3, r_target), FIELD(4, weight))
LAYOUT(SpreadTarget, FIELD(1, value), FIELD(2, percent))
LAYOUT(Spread, FIELD(1, attribute), FIELD(2, weight), FIELD(3, spread_target))
LAYOUT(Scaling, FIELD(1, min), FIELD(2, max), FIELD(3, enabled), FIELD(4, type), FIELD(5, policy),
       NO_FIELD(id), NO_FIELD(target), NO_FIELD(create_index), NO_FIELD(modify_index))
LAYOUT(RestartPolicy, FIELD(1, attempts), FIELD(2, interval), FIELD(3, delay), FIELD(4, mode),
       FIELD(5, render_templates))
LAYOUT(ReschedulePolicy, FIELD(1, attempts), FIELD(2, interval), FIELD(3, delay),
       FIELD(4, delay_function), FIELD(5, max_delay), FIELD(6, unlimited))
LAYOUT(UpdateStrategy, FIELD(1, stagger), FIELD(2, max_parallel), FIELD(3, health_check),
       FIELD(4, min_healthy_time), FIELD(5, healthy_deadline), FIELD(6, progress_deadline),
       FIELD(7, canary), FIELD(8, auto_revert), FIELD(9, auto_promote))
LAYOUT(MigrateStrategy, FIELD(1, max_parallel), FIELD(2, health_check), FIELD(3, min_healthy_time),
       FIELD(4, healthy_deadline))
LAYOUT(DisconnectStrategy, FIELD(1, lost_after), FIELD(2, stop_on_client_after), FIELD(3, replace),
       FIELD(4, reconcile))
LAYOUT(DisruptionBudget, FIELD(1, min_available), FIELD(2, max_unavailable))
LAYOUT(Port, FIELD(1, label), FIELD(2, value), FIELD(3, to), FIELD(4, host_network),
       FIELD(5, ignore_collision), FIELD(6, host_ip))
LAYOUT(Dns, FIELD(1, servers), FIELD(2, searches), FIELD(3, options), FIELD(4, extends_nodes))
LAYOUT(Cni, FIELD(1, args))
LAYOUT(Network, FIELD(1, mode), FIELD(2, m_bits), FIELD(3, reserved_ports), FIELD(4, dynamic_ports),
       FIELD(5, hostname), FIELD(6, dns), FIELD(7, cni), FIELD(8, inner_ports))
LAYOUT(Device, FIELD(1, name), FIELD(2, count), FIELD(3, constraints), FIELD(4, affinities))
LAYOUT(Resources, FIELD(1, cpu), FIELD(2, cores), FIELD(3, memory_mb), FIELD(4, memory_max_mb),
       FIELD(5, disk_mb), FIELD(6, devices), FIELD(7, secrets_mb), FIELD(8, networks))
LAYOUT(LogConfig, FIELD(1, max_files), FIELD(2, max_file_size_mb), FIELD(3, disabled))
LAYOUT(TemplateWait, FIELD(1, min), FIELD(2, max))
LAYOUT(ChangeScript, FIELD(1, command), FIELD(2, args), FIELD(3, timeout), FIELD(4, fail_on_error))
LAYOUT(Template, FIELD(1, embedded_tmpl), FIELD(2, dest_path), FIELD(3, perms), FIELD(4, uid),
       FIELD(5, gid), FIELD(6, left_delim), FIELD(7, right_delim), FIELD(8, envvars),
       FIELD(9, change_mode), FIELD(10, change_signal), FIELD(11, change_script), FIELD(12, splay),
       FIELD(13, wait), FIELD(14, once), FIELD(15, err_missing_key), FIELD(16, source_path),
       FIELD(17, is_mounted))
LAYOUT(Lifecycle, FIELD(1, hook), FIELD(2, sidecar))
LAYOUT(Action, FIELD(1, name), FIELD(2, command), FIELD(3, args))
LAYOUT(DailyWindow, FIELD(1, start), FIELD(2, end), FIELD(3, timezone))
LAYOUT(Schedule, FIELD(1, cron))
LAYOUT(Vault, FIELD(1, role), FIELD(2, namespace_), FIELD(3, cluster), FIELD(4, env),
       FIELD(5, disable_file), FIELD(6, allow_token_expiration), FIELD(7, change_mode),
       FIELD(8, change_signal), FIELD(9, policies))
LAYOUT(SecretBlock, FIELD(1, name), FIELD(2, provider), FIELD(3, path), FIELD(4, config),
       NO_FIELD(env))
LAYOUT(Task, FIELD(1, name), FIELD(2, driver), FIELD(3, user), FIELD(4, config), FIELD(5, env),
       FIELD(6, meta), FIELD(7, constraints), FIELD(8, affinities), FIELD(9, templates),
       FIELD(10, resources), FIELD(11, restart_policy), FIELD(12, log_config), FIELD(13, lifecycle),
       FIELD(14, leader), FIELD(15, shutdown_delay), FIELD(16, kill_signal),
       FIELD(17, kill_timeout), FIELD(18, artifacts), FIELD(19, volume_mounts),
       FIELD(20, dispatch_payload), FIELD(21, services), FIELD(22, actions), FIELD(23, schedule),
       FIELD(24, scaling_policies), FIELD(25, identity), FIELD(26, identities), FIELD(27, vault),
       FIELD(28, secrets))

// Format 1 kept the older spellings of `disconnect` as they were written.
inline DisconnectStrategy& disconnect_of(Group& group) {
  return group.disconnect ? *group.disconnect : group.disconnect.emplace();
}
constexpr layout::Converted<18, Group, std::optional<Duration>> kMaxClientDisconnect{
    "max_client_disconnect", [](Group& group, std::optional<Duration> time) {
      if (time) disconnect_of(group).lost_after = *time;
    }};
constexpr layout::Converted<19, Group, std::optional<Duration>> kStopAfterClientDisconnect{
    "stop_after_client_disconnect", [](Group& group, std::optional<Duration> time) {
      if (time) disconnect_of(group).stop_on_client_after = time;
    }};
constexpr layout::Converted<20, Group, bool> kPreventRescheduleOnLost{
    "prevent_reschedule_on_lost", [](Group& group, bool prevents) {
      if (prevents) disconnect_of(group).replace = false;
    }};
LAYOUT(Group, FIELD(1, name), FIELD(2, count), FIELD(3, tasks), FIELD(4, meta),
       FIELD(5, constraints), FIELD(6, affinities), FIELD(7, spreads), FIELD(8, networks),
       FIELD(9, ephemeral_disk), FIELD(10, restart_policy), FIELD(11, shutdown_delay),
       FIELD(12, reschedule_policy), FIELD(13, max_run_duration), FIELD(14, scaling),
       FIELD(15, update), FIELD(16, migrate), FIELD(17, disconnect), kMaxClientDisconnect,
       kStopAfterClientDisconnect, kPreventRescheduleOnLost, FIELD(21, tolerations),
       FIELD(22, disruption_budget), FIELD(23, volumes), FIELD(24, services), FIELD(25, pod))
LAYOUT(Link, FIELD(1, label), FIELD(2, url))
LAYOUT(Ui, FIELD(1, description), FIELD(2, links))
LAYOUT(JobKey, FIELD(1, namespace_), FIELD(2, id))
LAYOUT(Job, FIELD(1, id), FIELD(2, name), FIELD(3, namespace_), FIELD(4, region), FIELD(5, type),
       FIELD(6, priority), FIELD(7, datacenters), FIELD(8, node_pool), FIELD(9, meta),
       FIELD(10, constraints), FIELD(11, affinities), FIELD(12, spreads), FIELD(13, task_groups),
       FIELD(14, update), FIELD(15, ui), FIELD(16, stop), FIELD(17, periodic),
       FIELD(18, parameterized_job), FIELD(19, parent_id), FIELD(20, dispatched),
       FIELD(21, payload), FIELD(22, dispatch_idempotency_token), FIELD(23, job_set),
       FIELD(24, dispatched_meta_keys), FIELD(25, all_at_once))

LAYOUT(CheckRestart, FIELD(1, limit), FIELD(2, grace), FIELD(3, ignore_warnings))
LAYOUT(Check, FIELD(1, name), FIELD(2, type), FIELD(3, interval), FIELD(4, timeout),
       FIELD(5, port_label), FIELD(6, address_mode), FIELD(7, protocol), FIELD(8, method),
       FIELD(9, path), FIELD(10, header), FIELD(11, body), FIELD(12, tls_server_name),
       FIELD(13, tls_skip_verify), FIELD(14, task_name), FIELD(15, command), FIELD(16, args),
       FIELD(17, initial_status), FIELD(18, success_before_passing),
       FIELD(19, failures_before_warning), FIELD(20, failures_before_critical),
       FIELD(21, on_update), FIELD(22, check_restart), FIELD(23, notes), FIELD(24, initial_delay),
       FIELD(25, is_startup), FIELD(26, grpc_service), FIELD(27, grpc_use_tls))
LAYOUT(Weights, FIELD(1, passing), FIELD(2, warning))
LAYOUT(Identity, FIELD(1, name), FIELD(2, audience), FIELD(3, env), FIELD(4, file),
       FIELD(5, filepath), FIELD(6, change_mode), FIELD(7, change_signal), FIELD(8, service_name),
       FIELD(9, ttl))
LAYOUT(Service, FIELD(1, name), FIELD(2, provider), FIELD(3, cluster), FIELD(4, port_label),
       FIELD(5, address), FIELD(6, address_mode), FIELD(7, task_name), FIELD(8, tags),
       FIELD(9, canary_tags), FIELD(10, enable_tag_override), FIELD(11, meta),
       FIELD(12, canary_meta), FIELD(13, on_update), FIELD(14, checks), FIELD(15, tagged_addresses),
       FIELD(16, weights), FIELD(17, identity))

LAYOUT(Artifact, FIELD(1, getter_source), FIELD(2, relative_dest), FIELD(3, getter_mode),
       FIELD(4, getter_insecure), FIELD(5, chown), FIELD(6, getter_options),
       FIELD(7, getter_headers))
LAYOUT(Volume, FIELD(1, name), FIELD(2, type), FIELD(3, source), FIELD(4, read_only),
       FIELD(5, access_mode), FIELD(6, attachment_mode), FIELD(7, path_type),
       FIELD(8, permitted_volumes))
LAYOUT(VolumeMount, FIELD(1, volume), FIELD(2, destination), FIELD(3, read_only),
       FIELD(4, propagation_mode), FIELD(5, se_linux_label))
LAYOUT(HostVolume, FIELD(1, path), FIELD(2, read_only))
LAYOUT(EphemeralDisk, FIELD(1, size_mb), FIELD(2, sticky), FIELD(3, migrate))

LAYOUT(Periodic, FIELD(1, spec), FIELD(2, specs), FIELD(3, spec_type), FIELD(4, enabled),
       FIELD(5, prohibit_overlap), FIELD(6, time_zone))
LAYOUT(Parameterized, FIELD(1, payload), FIELD(2, meta_required), FIELD(3, meta_optional))
LAYOUT(DispatchPayload, FIELD(1, file))

LAYOUT(Taint, FIELD(1, key), FIELD(2, value), FIELD(3, effect), FIELD(4, time_added))
LAYOUT(Toleration, FIELD(1, key), FIELD(2, operator_), FIELD(3, value), FIELD(4, effect),
       FIELD(5, duration))

LAYOUT(PodFailureRule, FIELD(1, action), FIELD(2, on_disruption), FIELD(3, container),
       FIELD(4, is_negated), FIELD(5, exit_codes))
LAYOUT(PodSuccessRule, FIELD(1, indexes), FIELD(2, count))
LAYOUT(Pod, FIELD(1, parallelism), FIELD(2, is_indexed), FIELD(3, is_queue),
       FIELD(4, restarts_in_place), FIELD(5, backoff_limit), FIELD(6, backoff_limit_per_index),
       FIELD(7, max_failed_indexes), FIELD(8, active_deadline), FIELD(9, failure_rules),
       FIELD(10, success_rules))

LAYOUT(Role::Span, FIELD(1, job_index), FIELD(2, jobs), FIELD(3, first_rank), FIELD(4, members))
LAYOUT(Role, FIELD(1, name), FIELD(2, uid), FIELD(3, replicated_job), FIELD(4, index),
       FIELD(5, replicas), FIELD(6, attempt), FIELD(7, job_attempt), FIELD(8, in_set),
       FIELD(9, group_name), FIELD(10, in_group), FIELD(11, subdomain), FIELD(12, coordinator),
       FIELD(13, coordinator_index), FIELD(14, is_gang), FIELD(15, exclusive_key))

LAYOUT(Dependency, FIELD(1, name), FIELD(2, must_complete))
LAYOUT(ReplicatedJob, FIELD(1, name), FIELD(2, group_name), FIELD(3, replicas),
       FIELD(4, depends_on), FIELD(5, exclusive_key), FIELD(6, job))
ENUM_LAYOUT(FailureAction, kFailJobSet, kRestartJobSet, kRestartJobSetAndIgnoreMaxRestarts,
            kRestartJob, kRestartJobAndIgnoreMaxRestarts)
LAYOUT(FailureRule, FIELD(1, name), FIELD(2, action), FIELD(3, reasons), FIELD(4, message_patterns),
       FIELD(5, targets))
LAYOUT(FailurePolicy, FIELD(1, max_restarts), FIELD(2, rules))
LAYOUT(Coordinator, FIELD(1, replicated_job), FIELD(2, job_index), FIELD(3, pod_index))
LAYOUT(JobSet, FIELD(1, key), FIELD(2, replicated_jobs), FIELD(3, needs_any),
       FIELD(4, success_targets), FIELD(5, failure_policy), FIELD(6, starts_in_order),
       FIELD(7, is_gang), FIELD(8, coordinator), FIELD(9, subdomain), FIELD(10, has_host_names),
       FIELD(11, names_unready), FIELD(12, ttl), FIELD(13, suspend), FIELD(14, manifest))

}  // namespace drover::model
