#include "agent/drivers/docker/docker.h"

#include <fcntl.h>

#include <csignal>
#include <thread>

#include "agent/drivers/docker/container_spec.h"
#include "agent/drivers/docker/joiner.h"
#include "agent/drivers/docker/monitor.h"
#include "agent/drivers/task/cpu_weight.h"
#include "formats/drivers/docker.h"
#include "io/os/log.h"
#include "io/os/processes.h"
#include "io/os/system.h"
#include "model/signals.h"
#include "model/stop.h"

namespace drover::client::docker {
namespace {

std::string endpoint_of(const formats::DockerPlugin& plugin) {
  if (!plugin.endpoint.empty()) return plugin.endpoint;
  return os::variable("DOCKER_HOST", "unix:///var/run/docker.sock");
}

std::string container_name(const Start& start) {
  std::string task = start.task.name;
  std::ranges::replace_if(
      task, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, '-');
  return fmt::format("drover-{}-{}-{}", task, start.order.id.alloc.text(), start.order.id.run);
}

std::string path_of(const LiveRun& run, std::string_view rest) {
  return "/containers/" + run.record.container.get().append(rest);
}

// An image writes it as "SIGQUIT", "QUIT" or "3".
int stop_signal_of(const std::string& text) {
  if (const auto number = parse_integer<int>(text)) return *number;
  const std::string name = ascii_upper(text).starts_with("SIG") ? text : "SIG" + text;
  if (name.starts_with("SIGRTMIN"))
    return SIGRTMIN + parse_integer<int>(trim(name.substr(8), "+")).value_or(0);
  return model::signal_number(name).value_or(SIGTERM);
}

// A container that shares another's network takes its host name too.
Result<Json> create_container(const Engine& engine, const Start& start,
                              const formats::DockerConfig& config, JsonObject spec) {
  if (joins_group_network(start, config)) {
    spec["HostConfig"].as_object()["NetworkMode"] =
        "container:" + TRY(start_joiner(engine, start, spec, container_name(start) + "-join"));
    spec.erase("Hostname");
  }
  return engine.call({.method = "POST",
                      .path = "/containers/create?name=" + container_name(start),
                      .body = std::move(spec),
                      .patience = {5min, &start.progress.called_off}});
}

// Polls, because a command's output can end a moment before the engine knows its exit code.
Result<int> exit_code_of(const Engine& engine, const std::string& exec) {
  for (int tries = 0; tries < 250; ++tries) {
    const Json state = TRY(engine.call({"GET", exec + "/json"}));
    if (at(state, "ExitCode").is_number() && !flag_at(state, "Running"))
      return static_cast<int>(integer_at(state, "ExitCode"));
    std::this_thread::sleep_for(20ms);
  }
  return unavailable("the Docker engine closed the command's output, and it is still running");
}

// The engine has no call to kill an exec command. The cgroup check proves that the engine's pid
// names the same process in the agent's PID namespace.
void kill_command(const Engine& engine, const std::string& exec, const std::string& container) {
  const Json state = engine.call({"GET", exec + "/json"}).value_or(nullptr);
  const auto command = os::read_process(static_cast<pid_t>(integer_at(state, "Pid")));
  if (!flag_at(state, "Running") || !command || !os::is_in_cgroup_named(command->pid, container))
    return;
  std::vector<os::Process> doomed = os::descendants(command->pid, os::all_processes());
  doomed.insert(doomed.begin(), *command);
  for (const os::Process& process : doomed) os::signal_process(process, SIGKILL);
}

}  // namespace

Status remove_container(const Engine& engine, const std::string& id, const os::Patience& patience) {
  const Result<Json> removed = engine.call(
      {.method = "DELETE", .path = "/containers/" + id + "?v=1&force=1", .patience = patience});
  if (removed || removed.error().code == Error::Code::kNotFound) return {};
  return Failure(removed.error());
}

Docker::Docker(formats::DockerPlugin plugin, const Cgroups& cgroups, const os::Path& state_dir)
    : plugin_(std::move(plugin)),
      cgroups_(cgroups),
      engine_(endpoint_of(plugin_)),
      images_(engine_, plugin_, state_dir / "docker-images"),
      state_dir_(state_dir) {}

Docker::~Docker() = default;

void Docker::offer(net::Loop& loop, const DriverHost& host) {
  monitor_ = std::make_unique<EngineMonitor>(loop, *this, state_dir_, host);
}

std::string Docker::unhealthy_because() const { return monitor_->unhealthy_because(); }

StringMap Docker::attributes() const { return monitor_->attributes(); }

void Docker::sweep_soon() { monitor_->sweep_soon(); }

Result<TaskSetup> Docker::setup(const model::Task&, const Json& shaped) const {
  return TaskSetup{.view = View::kContainer,
                   .inner_ports = formats::DockerConfig::read(shaped).port_map};
}

// silence: an unreachable engine says nothing about the task, so it does not use up a restart.
Result<shim::Launch> Docker::prepare(const Start& start, const Json& shaped, Limits limits) {
  const auto config = formats::DockerConfig::read(shaped);
  const JsonObject spec = TRY(container_spec(start, config, std::move(limits), plugin_));
  const os::Patience patience{5s, &start.progress.called_off};
  while (true) {
    Result<shim::Launch> launch = create(start, config, spec);
    if (launch || start.progress.called_off.is_raised() || engine_.greet(patience)) return launch;
    TRY(await_engine(start.progress));
    for (const char* suffix : {"", "-join"})
      std::ignore =
          remove_container(engine_, container_name(start) + suffix, patience);  // If it was made.
  }
}

// way-out: the wait fails after a limit, so that the task can be placed on another node.
Status Docker::await_engine(const Progress& progress) {
  constexpr Duration kLongestWait = 5min;
  progress.tell({"Driver", fmt::format("Waiting up to {} for the Docker engine to answer",
                                       format_duration(kLongestWait))});
  for (const Duration began = os::time_since_boot();;) {
    const Result<std::string> version = engine_.greet({5s, &progress.called_off});
    if (version) return {};
    if (os::time_since_boot() - began > kLongestWait || progress.called_off.is_raised_within(500ms))
      return Failure(version.error());
  }
}

Result<shim::Launch> Docker::create(const Start& start, const formats::DockerConfig& config,
                                    JsonObject spec) {
  shim::Launch launch;
  launch.engine = TRY(engine_.address());
  launch.numbers.has_terminal = config.tty;
  if (Json& shares = spec["HostConfig"].as_object()["CpuShares"];
      cgroups_.has_cpu_weights() && engine_.curves_cpu_weights())
    shares = shares_for_curve(shares.as_int64());
  for (bool is_second_try = false;; is_second_try = true) {
    const Images::Image image = TRY(images_.provide(config, start));
    spec["Image"] = image.name;
    launch.numbers.stop_signal = stop_signal_of(image.stop_signal);
    const Result<Json> created = create_container(engine_, start, config, spec);
    const bool image_is_gone = !created && created.error().code == Error::Code::kNotFound;
    if (image_is_gone && !is_second_try) continue;  // The image was collected meanwhile.
    if (!created)
      return fail(created.error().code, "failed to create the container: {}",
                  created.error().message);
    // An engine reports a limit that it has discarded only as a warning.
    for (const Json& warning : items_at(*created, "Warnings")) {
      if (const std::string text = to_display_text(warning);
          !text.starts_with("Published ports are discarded"))
        start.progress.tell(
            {std::string(node::kDriverWarning), start.environment.all_secrets().hide_in(text)});
    }
    launch.container = text_at(*created, "Id");
    if (launch.container.empty()) return unavailable("the Docker engine gave the container no id");
    return launch;
  }
}

Result<Counters> Docker::measure(const LiveRun& run) const {
  // Read the cgroups directly if possible, since the engine takes a second to report the same
  // figures.
  if (const auto counters =
          cgroups_.of_process(run.record.main_pid, run.record.container.get()).measure())
    return *counters;
  const Json stats = TRY(engine_.call({"GET", path_of(run, "/stats?stream=false&one-shot=true")}));
  const Json& time = at(at(stats, "cpu_stats"), "cpu_usage");
  const Json& throttling = at(at(stats, "cpu_stats"), "throttling_data");
  const Json& memory = at(at(stats, "memory_stats"), "stats");
  const Duration system_time(integer_at(time, "usage_in_kernelmode"));
  // Each pair of names is cgroup v1's and v2's.
  return Counters{.user_time = Duration(integer_at(time, "total_usage")) - system_time,
                  .system_time = system_time,
                  .throttled_periods = integer_at(throttling, "throttled_periods"),
                  .throttled_time = Duration(integer_at(throttling, "throttled_time")),
                  .rss = integer_at(memory, "rss") + integer_at(memory, "anon"),
                  .cache = integer_at(memory, "cache") + integer_at(memory, "file"),
                  .swap = integer_at(memory, "swap"),
                  .memory = integer_at(at(stats, "memory_stats"), "usage"),
                  .processes = integer_at(at(stats, "pids_stats"), "current")};
}

Result<Strings> Docker::addresses_of(const LiveRun& run) const {
  const Json container = TRY(engine_.call({"GET", path_of(run, "/json")}));
  Strings addresses;
  for (const auto& network : fields_at(at(container, "NetworkSettings"), "Networks")) {
    for (const char* key : {"IPAddress", "GlobalIPv6Address"})
      addresses.push_back(text_at(network.value(), key));
  }
  std::erase(addresses, "");
  return addresses;
}

Result<ExecSession> Docker::exec(const LiveRun& run, const ExecSession::Wish& wish) const {
  const JsonObject spec{{"AttachStdin", true},
                        {"AttachStdout", true},
                        {"AttachStderr", true},
                        {"Tty", wish.has_terminal},
                        {"Cmd", JsonArray(wish.command.begin(), wish.command.end())}};
  const std::string exec =
      "/exec/" + text_at(TRY(engine_.call({"POST", path_of(run, "/exec"), spec})), "Id");
  ExecSession session;
  session.output =
      TRY(engine_.hijack({"POST", exec + "/start", JsonObject{{"Tty", wish.has_terminal}}}));
  session.input = os::Fd(fcntl(session.output.get(), F_DUPFD_CLOEXEC, 0));
  if (!session.input) return os::system_error("dup");
  session.is_engine_stream = !wish.has_terminal;
  session.exit_code = [this, exec] { return exit_code_of(engine_, exec); };
  session.kill = [this, exec, container = std::string(run.record.container.get())] {
    kill_command(engine_, exec, container);
  };
  if (wish.has_terminal) {
    session.resize = [this, exec](int rows, int columns) {
      std::ignore = engine_.call({"POST", fmt::format("{}/resize?h={}&w={}", exec, rows, columns)});
    };
  }
  return session;
}

Status Docker::confine(const LiveRun& run, const std::string& cores) const {
  const Json updated =
      TRY(engine_.call({"POST", path_of(run, "/update"), JsonObject{{"CpusetCpus", cores}}}));
  for (const Json& warning : items_at(updated, "Warnings"))
    log::warn("the Docker engine, of allocation {}: {}", run.id.alloc.short_text(),
              to_display_text(warning));
  return {};
}

// way-out: if the container's process was seen and is now gone, as after a reboot, the run is
// cleared even if the engine does not answer.
Status Docker::clear(const LiveRun& run) const {
  const std::string container = run.record.container.get();
  const Status removed = remove_container(engine_, container, {5s});
  const pid_t pid = run.record.main_pid;
  return pid != 0 && !os::is_in_cgroup_named(pid, container) ? Status() : removed;
}

}  // namespace drover::client::docker
