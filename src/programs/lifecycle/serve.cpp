#include <malloc.h>

#include "io/os/log.h"
#include "io/os/system.h"
#include "programs/cli/session.h"
#include "programs/lifecycle/cloud/drover_target.h"
#include "programs/lifecycle/cloud/kubernetes/target.h"
#include "programs/lifecycle/cloud/service.h"
#include "programs/lifecycle/commands.h"

namespace drover::lifecycle {
namespace {

using cli::Invocation;
using hooks::Settings;

Result<Settings::OnTimeout> on_timeout(const std::string& choice) {
  if (choice == "force") return Settings::OnTimeout::kForce;
  if (choice == "hold") return Settings::OnTimeout::kHold;
  if (choice == "abandon") return Settings::OnTimeout::kAbandon;
  return invalid("the flag --on-drain-timeout takes force, hold or abandon, not {}", quote(choice));
}

Result<Settings> settings_of(const Invocation& flags) {
  Settings settings;
  for (const auto& [name, time] : {std::pair("drain-timeout", &settings.drain_timeout),
                                   {"drain-timeout-unknown", &settings.drain_timeout_unknown},
                                   {"drain-interval", &settings.drain_interval},
                                   {"max-time-to-process", &settings.max_time_to_process},
                                   {"join-wait", &settings.join_wait}})
    *time = TRY(time_flag(flags, name, *time));
  settings.max_grace =
      parse_integer<int>(flags.value("max-termination-grace-period")).value_or(0) < 0
          ? 0s
          : TRY(time_flag(flags, "max-termination-grace-period", settings.max_grace));
  if (flags.value("api-wait", "max") != "max")
    settings.api_wait = TRY(time_flag(flags, "api-wait", {}));
  settings.drain_retries = TRY(flags.number("drain-retries", settings.drain_retries));
  settings.max_drain_concurrency =
      TRY(flags.number("max-drain-concurrency", settings.max_drain_concurrency));
  if (settings.max_drain_concurrency < 1)
    return invalid("the flag --max-drain-concurrency must be at least 1");
  settings.on_drain_timeout = TRY(on_timeout(flags.value("on-drain-timeout", "force")));
  settings.deregisters = flags.value("with-deregister", "true") == "true";
  settings.drains_on_rebalance = flags.on("drain-on-rebalance");
  return settings;
}

void warn_of_flags(const Invocation& flags, const Settings& settings) {
  if (flags.given("kubectl-path"))
    log::info("--kubectl-path is not used: Drover calls the API itself");
  const std::chrono::duration<double> attempt = settings.drain_timeout + settings.drain_interval;
  if (attempt * settings.drain_retries - settings.drain_interval +
          (settings.forces() ? settings.force_wait() : 0s) >
      settings.max_time_to_process)
    log::warn(
        "--max-time-to-process of {} can stop heartbeats before a drain has used its attempts and "
        "its grace",
        format_duration(settings.max_time_to_process));
}

Result<cloud::aws::Balancers::Kinds> balancer_kinds(const Invocation& flags) {
  cloud::aws::Balancers::Kinds kinds{false, false};
  for (const std::string& kind :
       list_flag(flags, "deregister-target-types", {"classic-elb", "target-group"})) {
    if (kind != "classic-elb" && kind != "target-group")
      return invalid(
          "the flag --deregister-target-types takes classic-elb and target-group, not {}",
          quote(kind));
    (kind == "classic-elb" ? kinds.classic : kinds.target_groups) = true;
  }
  return kinds;
}

Result<os::Path> data_dir_of(const Invocation& flags) {
  if (!flags.value("data-dir").empty()) return flags.value("data-dir");
  const std::string home = os::variable("HOME");
  const std::string state =
      os::variable("XDG_STATE_HOME", home.empty() ? "" : home + "/.local/state");
  if (state.empty()) return invalid("give --data-dir, since HOME is not set");
  return os::Path(state) / "drover" / "lifecycle";
}

Result<std::unique_ptr<cloud::Target>> open_target(const Invocation& flags,
                                                   const std::string& queue) {
  namespace kubernetes = cloud::kubernetes;
  const std::string kubeconfig = flags.value("local-mode");
  const bool seems_kubernetes =
      !kubeconfig.empty() || (kubernetes::is_in_a_pod() && !flags.given("address"));
  const std::string target = flags.value("target", seems_kubernetes ? "kubernetes" : "drover");
  if (target == "kubernetes") {
    if (flags.given("address"))
      return invalid("--address is for a Drover cluster, and the target is kubernetes");
    kubernetes::Access access = TRY(kubeconfig.empty() ? kubernetes::access_of_this_pod()
                                                       : kubernetes::read_kubeconfig(kubeconfig));
    log::info("draining the Kubernetes cluster at {}", access.server);
    return kubernetes::open_target(std::move(access), queue);
  }
  if (target != "drover")
    return invalid("the flag --target takes drover or kubernetes, not {}", quote(target));
  if (!kubeconfig.empty())
    return invalid("--local-mode is for Kubernetes, and the target is drover");
  const Strings addresses = cli::api_addresses(flags);
  log::info("draining the Drover cluster at {}", join(addresses, ", "));
  return cloud::open_drover(
      {addresses, cli::api_setting(flags, "token", "TOKEN"), TRY(cli::tls_settings(flags))}, queue);
}

cli::ExitCode serve(const Invocation& flags) {
  mallopt(M_ARENA_MAX, 2);  // Otherwise each thread's arena keeps its largest reply.
  TRY(log::start(flags.value("log-level", "info"), flags.on("log-json")));
  const Settings settings = TRY(settings_of(flags));
  const cloud::ServiceConfig config{
      settings,
      {TRY(required(flags, "queue-name")),
       list_flag(flags, "hook-name", {std::string(kUsualHookName)}),
       std::clamp<Duration>(TRY(time_flag(flags, "polling-interval", 10s)), 1s, 20s),
       settings.api_wait},
      TRY(balancer_kinds(flags)),
      TRY(data_dir_of(flags)),
      TRY(metrics_address(flags.value("metrics-address")))};
  const auto account = TRY(open_account(flags));
  const auto target = TRY(open_target(flags, config.intake.queue));
  warn_of_flags(flags, settings);
  TRY(cloud::serve(config, *account, *target));
  return 0;
}

}  // namespace

cli::Command serve_command() {
  return {
      "lifecycle serve",
      "",
      "Hold each termination hook until its node is drained",
      "While the cluster's API is unreachable, hooks are kept alive and no other limit runs.\n"
      "A TIME is seconds, or a duration such as 10m.",
      cli::with_tls(
          {{"region", "NAME", "Default: AWS_REGION."},
           {"queue-name", "NAME", "The SQS queue that hooks notify. Required."},
           {"target", "KIND", "drover, or kubernetes: the default in a pod or with -local-mode."},
           {"address", "URL,...", "The Drover cluster. Default: DROVER_ADDR."},
           {"token", "SECRET", "For it. Default: DROVER_TOKEN."},
           {"local-mode", "FILE", "A kubeconfig."},
           {"api-wait", "TIME", "For an unreachable cluster. Default: max, as long as AWS allows."},
           {"drain-timeout", "TIME", "For each attempt; 0 skips the drain. Default: 300."},
           {"drain-timeout-unknown", "TIME", "The same, while the node is down. Default: 30."},
           {"drain-retries", "N", "Attempts in all. Default: 3."},
           {"drain-interval", "TIME", "Between attempts. Default: 30."},
           {"on-drain-timeout", "WHAT", "force (the default), hold or abandon."},
           {"max-termination-grace-period", "TIME", "Under force; 0 turns that off. Default: 900."},
           {"max-time-to-process", "TIME",
            "Then heartbeats stop. Outages do not count. Default: 3600."},
           {"max-drain-concurrency", "N", "Default: 32."},
           {"join-wait", "TIME", "For an instance that has no node. Default: 60."},
           {"with-deregister", "", "Leave load balancers before completing. Default: true."},
           {"deregister-target-types", "A,B", "Default: classic-elb,target-group."},
           {"drain-on-rebalance", "", "Drain a spot instance at AWS's advice."},
           {"hook-name", "NAME", "Ours, though it notifies no queue. Default: lifecycle-manager."},
           {"polling-interval", "TIME", "The long poll's wait, from 1 to 20. Default: 10."},
           {"refresh-expired-credentials", "", "Use only the shared credentials file."},
           {"data-dir", "PATH", "Default: ~/.local/state/drover/lifecycle."},
           {"metrics-address", "ADDRESS", "Default: 127.0.0.1:8080."},
           {"log-level", "LEVEL", "debug, info or warning."},
           {"log-json", "", "Log one JSON object on each line."},
           {"kubectl-path", "PATH", "Accepted and not used."}}),
      serve,
      false};
}

}  // namespace drover::lifecycle
