#pragma once

// A job as its author wrote it, with every default filled in. Only what Drover can run is here;
// formats/ reads the rest of the language and refuses it.

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/describe.h"
#include "base/raw_json.h"
#include "base/shared_list.h"
#include "base/text.h"
#include "base/time.h"
#include "model/credentials.h"
#include "model/launch.h"
#include "model/network.h"
#include "model/schedule.h"
#include "model/service.h"
#include "model/sets/pod.h"
#include "model/sets/role.h"
#include "model/storage.h"
#include "model/taint.h"

namespace drover::model {

struct Constraint {
  std::string l_target;
  std::string operand;
  std::string r_target;
  bool operator==(const Constraint&) const = default;
};
DESCRIBE(Constraint, l_target, operand, r_target)

struct Affinity {
  std::string l_target;
  std::string operand;
  std::string r_target;
  int weight = 0;

  [[nodiscard]] Constraint rule() const { return {l_target, operand, r_target}; }
  bool operator==(const Affinity&) const = default;
};
DESCRIBE(Affinity, l_target, operand, r_target, weight)

struct SpreadTarget {
  std::string value;
  int percent = 0;
  bool operator==(const SpreadTarget&) const = default;
};
DESCRIBE(SpreadTarget, value, percent)

struct Spread {
  std::string attribute;
  int weight = 0;
  std::vector<SpreadTarget> spread_target;  // With none, the spread is even.
  bool operator==(const Spread&) const = default;
};
DESCRIBE(Spread, attribute, weight, spread_target)

// The bounds of a group's count. The rest is for an autoscaler to read, as is all of a task's.
struct Scaling {
  int min = 0;
  std::optional<int> max;
  bool enabled = false;
  std::string type;
  RawJson policy;

  // The API fills these in as it answers. They are neither read nor stored.
  std::string id{};
  StringMap target{};
  std::uint64_t create_index = 0;
  std::uint64_t modify_index = 0;

  bool operator==(const Scaling&) const = default;
};
DESCRIBE(Scaling, min, max, enabled, type, policy, id, target, create_index, modify_index)

struct RestartPolicy {
  int attempts = 0;
  Duration interval{};
  Duration delay{};
  std::string mode;
  bool render_templates = false;
  bool operator==(const RestartPolicy&) const = default;
};
DESCRIBE(RestartPolicy, attempts, interval, delay, mode, render_templates)

struct ReschedulePolicy {
  int attempts = 0;
  Duration interval{};
  Duration delay{};
  std::string delay_function;
  Duration max_delay{};
  bool unlimited = false;
  bool operator==(const ReschedulePolicy&) const = default;
};
DESCRIBE(ReschedulePolicy, attempts, interval, delay, delay_function, max_delay, unlimited)

struct UpdateStrategy {
  Duration stagger{};
  int max_parallel = 0;
  std::string health_check;
  Duration min_healthy_time{};
  Duration healthy_deadline{};
  Duration progress_deadline{};
  int canary = 0;
  bool auto_revert = false;
  bool auto_promote = false;
  bool operator==(const UpdateStrategy&) const = default;
};
DESCRIBE(UpdateStrategy, stagger, max_parallel, health_check, min_healthy_time, healthy_deadline,
         progress_deadline, canary, auto_revert, auto_promote)

struct MigrateStrategy {
  int max_parallel = 0;
  std::string health_check;
  Duration min_healthy_time{};
  Duration healthy_deadline{};
  bool operator==(const MigrateStrategy&) const = default;
};
DESCRIBE(MigrateStrategy, max_parallel, health_check, min_healthy_time, healthy_deadline)

struct DisconnectStrategy {
  Duration lost_after{};
  std::optional<Duration> stop_on_client_after;
  bool replace = true;
  std::string reconcile = "best_score";
  bool operator==(const DisconnectStrategy&) const = default;
};
DESCRIBE(DisconnectStrategy, lost_after, stop_on_client_after, replace, reconcile)

// One of the two is set, to a number or to a percentage such as "50%".
struct DisruptionBudget {
  RawJson min_available;
  RawJson max_unavailable;

  [[nodiscard]] bool is_floor() const { return min_available != RawJson{}; }
  // The number or percentage, as it was written. Empty unless exactly one of the two is set.
  [[nodiscard]] std::optional<std::string_view> amount() const;
  // How many of `count` replicas must stay healthy. Empty if the budget is malformed.
  [[nodiscard]] std::optional<int> needed_of(int count) const;
  bool operator==(const DisruptionBudget&) const = default;
};
DESCRIBE(DisruptionBudget, min_available, max_unavailable)

struct Device {
  std::string name;
  int count = 0;
  std::vector<Constraint> constraints;
  std::vector<Affinity> affinities;
  bool operator==(const Device&) const = default;
};
DESCRIBE(Device, name, count, constraints, affinities)

struct Resources {
  int cpu = 0;    // MHz.
  int cores = 0;  // Whole cores for this task alone, in place of `cpu`.
  int memory_mb = 0;
  int memory_max_mb = 0;  // Never counts in placement. -1 means no limit.
  int disk_mb = 0;        // Has no effect: see `EphemeralDisk`.
  std::vector<Device> devices;
  int secrets_mb = 0;
  std::vector<Network> networks;  // The older place for ports. They count as the group's.
  bool operator==(const Resources&) const = default;
};
DESCRIBE(Resources, cpu, cores, memory_mb, memory_max_mb, disk_mb, devices, secrets_mb, networks)

struct LogConfig {
  int max_files = 0;
  int max_file_size_mb = 0;
  bool disabled = false;
  bool operator==(const LogConfig&) const = default;
};
DESCRIBE(LogConfig, max_files, max_file_size_mb, disabled)

struct TemplateWait {
  std::optional<Duration> min;
  std::optional<Duration> max;
  bool operator==(const TemplateWait&) const = default;
};
DESCRIBE(TemplateWait, min, max)

struct ChangeScript {
  std::string command;
  Strings args;
  Duration timeout{};
  bool fail_on_error = false;
  bool operator==(const ChangeScript&) const = default;
};
DESCRIBE(ChangeScript, command, args, timeout, fail_on_error)

struct Template {
  std::string embedded_tmpl;
  std::string dest_path;
  std::string perms;
  std::optional<int> uid;
  std::optional<int> gid;
  std::string left_delim;
  std::string right_delim;
  bool envvars = false;  // The output is KEY=VALUE lines for the task's environment.
  std::string change_mode;
  std::string change_signal;
  std::optional<ChangeScript> change_script;
  Duration splay{};
  std::optional<TemplateWait> wait;
  bool once = false;
  bool err_missing_key = false;
  std::string source_path;
  // A container mounts this file, so it is rewritten in place and not replaced.
  bool is_mounted = false;
  bool operator==(const Template&) const = default;
};
DESCRIBE(Template, embedded_tmpl, dest_path, perms, uid, gid, left_delim, right_delim, envvars,
         change_mode, change_signal, change_script, splay, wait, once, err_missing_key, source_path,
         is_mounted)

struct Lifecycle {
  std::string hook;
  bool sidecar = false;
  bool operator==(const Lifecycle&) const = default;
};
DESCRIBE(Lifecycle, hook, sidecar)

// A command that `job action` runs in a task by its name.
struct Action {
  std::string name;
  std::string command;
  Strings args;

  bool operator==(const Action&) const = default;
};
DESCRIBE(Action, name, command, args)

enum class Hook : std::uint8_t { kPrestart, kMain, kPoststart, kPoststop };

struct Task {
  std::string name;
  std::string driver;
  std::string user;
  RawJson config;
  StringMap env;
  StringMap meta;
  std::vector<Constraint> constraints;
  std::vector<Affinity> affinities;
  std::vector<Template> templates;
  Resources resources;
  RestartPolicy restart_policy;
  LogConfig log_config;
  std::optional<Lifecycle> lifecycle;
  bool leader = false;
  Duration shutdown_delay{};
  std::string kill_signal;
  Duration kill_timeout{};
  std::vector<Artifact> artifacts;
  std::vector<VolumeMount> volume_mounts;
  std::optional<DispatchPayload> dispatch_payload;
  std::vector<Service> services;
  std::vector<Action> actions;
  std::optional<Schedule> schedule;
  std::vector<Scaling> scaling_policies;
  std::optional<Identity> identity;  // The one with no name, if the task is given it.
  std::vector<Identity> identities;
  std::optional<Vault> vault;
  std::vector<SecretBlock> secrets;

  [[nodiscard]] Hook hook() const;
  [[nodiscard]] bool is_sidecar() const;
  bool operator==(const Task&) const = default;
};
DESCRIBE(Task, name, driver, user, config, env, meta, constraints, affinities, templates, resources,
         restart_policy, log_config, lifecycle, leader, shutdown_delay, kill_signal, kill_timeout,
         artifacts, volume_mounts, dispatch_payload, services, actions, schedule, scaling_policies,
         identity, identities, vault, secrets)

// A service, with the task that declares it; none if its group does.
struct Offer {
  const Service* service;
  std::string task;

  // The task that a script check runs in.
  [[nodiscard]] std::string host_of(const Check& check) const;
};

struct Group {
  std::string name;
  int count = 0;
  std::vector<Task> tasks;
  StringMap meta;
  std::vector<Constraint> constraints;
  std::vector<Affinity> affinities;
  std::vector<Spread> spreads;
  std::vector<Network> networks;
  EphemeralDisk ephemeral_disk;
  RestartPolicy restart_policy;
  std::optional<Duration> shutdown_delay;
  std::optional<ReschedulePolicy> reschedule_policy;
  std::optional<Duration> max_run_duration;
  std::optional<Scaling> scaling;
  std::optional<UpdateStrategy> update;
  std::optional<MigrateStrategy> migrate;
  std::optional<DisconnectStrategy> disconnect;
  std::vector<Toleration> tolerations;
  std::optional<DisruptionBudget> disruption_budget;
  std::map<std::string, Volume, std::less<>> volumes;
  std::vector<Service> services;
  std::optional<Pod> pod;

  [[nodiscard]] DisconnectStrategy disconnect_policy() const {
    return disconnect.value_or(DisconnectStrategy{});
  }

  [[nodiscard]] const Task* find_task(std::string_view task) const;
  // Its first `network` block, which sets the mode. A blank one if it has none.
  [[nodiscard]] const Network& network() const;
  [[nodiscard]] std::vector<const Network*> all_networks() const;  // Includes the tasks' networks.
  [[nodiscard]] std::vector<Port> ports() const;                   // Static ones first.
  [[nodiscard]] std::vector<Offer> offers() const;  // The group's services and its tasks' services.
  // Whether a change comes as a deployment, rather than all at once.
  [[nodiscard]] bool rolls() const { return update && update->max_parallel > 0; }
  bool operator==(const Group&) const = default;
};
DESCRIBE(Group, name, count, tasks, meta, constraints, affinities, spreads, networks,
         ephemeral_disk, restart_policy, shutdown_delay, reschedule_policy, max_run_duration,
         scaling, update, migrate, disconnect, tolerations, disruption_budget, volumes, services,
         pod)

struct Link {
  std::string label;
  std::string url;
  bool operator==(const Link&) const = default;
};
DESCRIBE(Link, label, url)

struct Ui {
  std::string description;
  std::vector<Link> links;
  bool operator==(const Ui&) const = default;
};
DESCRIBE(Ui, description, links)

struct JobKey {
  std::string namespace_;
  std::string id;
  auto operator<=>(const JobKey&) const = default;
};

struct Job {
  std::string id;
  std::string name;
  std::string namespace_;
  std::string region;
  std::string type;
  int priority = 0;
  Strings datacenters;
  std::string node_pool;
  StringMap meta;
  std::vector<Constraint> constraints;
  std::vector<Affinity> affinities;
  std::vector<Spread> spreads;
  SharedList<Group> task_groups;
  std::optional<UpdateStrategy> update;
  std::optional<Ui> ui;
  bool stop = false;
  // Nomad needs it between schedulers that race. With one scheduler, it changes nothing.
  bool all_at_once = false;
  std::optional<Periodic> periodic;
  std::optional<Parameterized> parameterized_job;
  // Only the server sets these, on a job that another has launched.
  std::string parent_id;
  bool dispatched = false;
  std::string payload;  // In base64.
  std::string dispatch_idempotency_token;
  std::optional<Role> job_set;  // Only the server sets this too, on a set's child.
  // These meta values came with the dispatch, so `${...}` in them is not interpolated.
  Strings dispatched_meta_keys;

  [[nodiscard]] JobKey key() const { return {namespace_, id}; }
  // Whether its work runs to an end, and whether it runs once on each node.
  [[nodiscard]] bool is_batch() const { return type == "batch" || type == "sysbatch"; }
  [[nodiscard]] bool is_system() const { return type == "system" || type == "sysbatch"; }
  [[nodiscard]] bool is_parameterized() const { return parameterized_job && !dispatched; }
  [[nodiscard]] bool is_parent() const { return periodic || is_parameterized(); }
  void take_lineage_of(const Job& other);
  [[nodiscard]] const Group* find_group(std::string_view group) const;
  bool operator==(const Job&) const = default;
};
DESCRIBE(Job, id, name, namespace_, region, type, priority, datacenters, node_pool, meta,
         constraints, affinities, spreads, task_groups, update, ui, stop, periodic,
         parameterized_job, parent_id, dispatched, payload, dispatch_idempotency_token, job_set,
         dispatched_meta_keys, all_at_once)

// The job's meta, overlaid by the group's and then the task's.
StringMap merged_meta(const Job& job, const Group& group, const Task& task);

// Whether the groups have the same checks, so that results for one are valid for the other.
bool same_checks(const Group& a, const Group& b);

// Whether some task may write to the group's volume of this name.
bool is_written_to(const std::string& volume, const Group& group);

}  // namespace drover::model
