#include <filesystem>
#include <set>

#include "lang/gotemplate/template.h"
#include "model/constraint.h"
#include "model/signals.h"
#include "model/validate.h"

namespace drover::model {
namespace {

void validate_template(const Template& item, const Place& place) {
  place.require(!item.embedded_tmpl.empty() || !item.source_path.empty(), "",
                "Must specify a source path or have an embedded template");
  place.require(item.embedded_tmpl.empty() || item.source_path.empty(), "source",
                "a template takes source or data, not both");
  place.require(!item.dest_path.empty(), "", "Must specify a destination for the template");
  validate_destination(item.dest_path, place);
  place.require(parse_integer<unsigned>(item.perms, 8).value_or(-1) <= 07777, "perms",
                "Failed to parse {} as octal", quote(item.perms));
  const std::string& mode = item.change_mode;
  place.require(mode == "noop" || mode == "restart" || mode == "signal" || mode == "script",
                "change_mode",
                "Invalid change mode. Must be one of: noop, signal, script, restart");
  place.require(mode != "script" || item.change_script, "change_mode",
                "must specify change script configuration value when change mode is script");
  place.require(mode != "signal" || !item.envvars, "change_mode",
                "cannot use signals with env var templates");
  validate_signal(item.change_signal, "change_signal", place);
  place.require(item.splay >= 0s, "splay", "Must specify positive splay value");
  place.require(item.splay <= kLongestWait, "splay", "splay exceeds the limit of {}",
                format_duration(kLongestWait));
  if (item.change_script) {
    const Place script = place.at("change_script");
    script.require(!item.change_script->command.empty(), "command", "must specify script path");
    validate_wait(item.change_script->timeout, "timeout", "timeout", script);
  }
  if (item.wait) {
    validate_wait(item.wait->min.value_or(0s), "min", "min", place.at("wait"));
    validate_wait(item.wait->max.value_or(0s), "max", "max", place.at("wait"));
  }
  if (item.wait && item.wait->min && item.wait->max) {
    place.require(*item.wait->min <= *item.wait->max, "wait", "min {} is greater than max {}",
                  format_duration(*item.wait->min), format_duration(*item.wait->max));
  }
  const auto parsed =
      gotemplate::Template::parse(item.embedded_tmpl, {item.left_delim, item.right_delim});
  if (!parsed) place.at("data").report("template " + parsed.error().message);
}

void validate_templates(const Task& task, const Place& place) {
  std::set<std::string> destinations;
  for (std::size_t i = 0; i < task.templates.size(); ++i) {
    const Place here = place.at(numbered_step("template", i));
    validate_template(task.templates[i], here);
    here.require(destinations.insert(task.templates[i].dest_path).second, "destination",
                 "this template has same destination as an earlier one");
  }
}

void validate_actions(const Task& task, const Place& place) {
  std::set<std::string> names;
  for (const Action& action : task.actions) {
    const Place here = place.at(labelled_step("action", action.name));
    here.require(!action.name.empty() && action.name.size() <= kMaxNameLength &&
                     action.name.find_first_of(" \t\n") == std::string::npos,
                 "", "an action's name takes 1 to {} bytes, and no space", kMaxNameLength);
    here.require(!action.command.empty(), "command", "command cannot be empty");
    here.require(names.insert(action.name).second, "", "Action {} defined multiple times",
                 quote(action.name));
  }
}

void validate_schedule(const Task& task, const Place& place) {
  if (!task.schedule || !task.schedule->cron) return;
  place.require(!task.lifecycle || task.is_sidecar(), "",
                "a task that others wait for to end cannot have a schedule");
  if (const Result<WindowState> state = state_of(*task.schedule->cron, Instant{}); !state)
    place.at("cron").report(state.error().message);
}

void validate_logs(const LogConfig& logs, int disk_mb, const Place& place) {
  place.require(logs.max_files >= 1, "max_files", "minimum number of files is 1; got {}",
                logs.max_files);
  place.require(logs.max_file_size_mb >= 1, "max_file_size", "minimum file size is 1MB; got {}",
                logs.max_file_size_mb);
  const std::int64_t storage = std::int64_t{logs.max_files} * logs.max_file_size_mb;
  place.require(logs.disabled || storage < disk_mb, "",
                "log storage ({} MB) must be less than requested disk capacity ({} MB)", storage,
                disk_mb);
}

void validate_environment(const StringMap& variables, const Place& place) {
  constexpr std::string_view kNull("\0", 1);
  for (const auto& [name, value] : variables) {
    place.require(!name.empty() && !contains(name, "=") && !contains(name + value, kNull), name,
                  "a variable needs a name with no \"=\", and cannot hold a null character");
  }
}

}  // namespace

void validate_signal(const std::string& name, std::string_view key, const Place& place) {
  if (name.empty() || signal_number(name)) return;
  std::string hint = did_you_mean("SIG" + name, signal_names());
  if (signal_number("SIG" + name))
    hint = fmt::format(" Did you mean \"SIG{}\"?", ascii_upper(name));
  if (name.starts_with("SIG")) hint = did_you_mean(name, signal_names());
  place.require(false, key, "Unknown signal {}.{}", quote(name), hint);
}

void validate_task(const Task& task, const Group& group, const Place& place) {
  validate_name(task.name, "task", place);
  place.require(task.name.find_first_of("/\\") == std::string::npos, "",
                "Task name cannot include slashes");
  place.require(task.name != "alloc" && task.name != "." && task.name != "..", "",
                "Task name {} is reserved: it would be the task's directory", quote(task.name));
  place.require(!task.driver.empty(), "", "Missing task driver");
  validate_wait(task.kill_timeout, "kill_timeout", "KillTimeout", place);
  validate_wait(task.shutdown_delay, "shutdown_delay", "ShutdownDelay", place);
  validate_signal(task.kill_signal, "kill_signal", place);
  if (group.update && group.update->progress_deadline > 0s) {
    place.require(task.kill_timeout <= group.update->progress_deadline, "kill_timeout",
                  "KillTimeout ({}) is longer than the group's ProgressDeadline ({})",
                  format_duration(task.kill_timeout),
                  format_duration(group.update->progress_deadline));
  }
  std::set<std::string_view> scaled;
  for (const Scaling& policy : task.scaling_policies)
    place.require((policy.type == "vertical_cpu" || policy.type == "vertical_mem") &&
                      scaled.insert(policy.type).second,
                  "scaling", R"(scaling policy name must be "cpu" or "mem", each at most once)");
  const Place resources = place.at("resources");
  const Resources& asked = task.resources;
  resources.require(asked.cpu >= 1 || asked.cores != 0, "cpu", "minimum CPU value is 1; got {}",
                    asked.cpu);
  resources.require(asked.cpu == 0 || asked.cores == 0, "cores",
                    "Task can only ask for 'cpu' or 'cores' resource, not both.");
  resources.require(asked.cores >= 0 && asked.cores <= kMaxCores, "cores",
                    "cores must be from 0 to the limit of {}", kMaxCores);
  resources.require(asked.memory_max_mb == 0 || asked.memory_max_mb == -1 ||
                        asked.memory_max_mb >= asked.memory_mb,
                    "memory_max",
                    "MemoryMaxMB value ({}) should be larger than MemoryMB value ({})",
                    asked.memory_max_mb, asked.memory_mb);
  resources.require(asked.memory_mb >= 10, "memory", "minimum MemoryMB value is 10; got {}",
                    asked.memory_mb);
  if (task.lifecycle) {
    const std::string& hook = task.lifecycle->hook;
    place.at("lifecycle")
        .require(hook == "prestart" || hook == "poststart" || hook == "poststop", "hook",
                 "invalid hook: {}.{}", quote(hook),
                 did_you_mean(hook, {"prestart", "poststart", "poststop"}));
  }
  if (task.restart_policy != group.restart_policy) {
    validate_restart(task.restart_policy, place.at("restart"));
  }
  validate_constraints(task.constraints, place);
  for (const Constraint& constraint : task.constraints) {
    place.require(constraint.operand != kDistinctHosts, "",
                  "a constraint has disallowed Operand at task level: {}", constraint.operand);
  }
  validate_logs(task.log_config, group.ephemeral_disk.size_mb, place.at("logs"));
  validate_environment(task.env, place.at("env"));
  validate_templates(task, place);
  validate_credentials(task, place);
  validate_actions(task, place);
  validate_schedule(task, place.at("schedule"));
  if (task.dispatch_payload) {
    const Place here = place.at("dispatch_payload");
    here.require(!task.dispatch_payload->file.empty(), "", "Must specify a file for the payload");
    const auto path =
        std::filesystem::path("local/" + task.dispatch_payload->file).lexically_normal();
    here.require(*path.begin() == "local", "file", "the payload's file escapes local/");
  }
}

}  // namespace drover::model
