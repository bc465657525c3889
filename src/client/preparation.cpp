#include "client/preparation.h"

#include <fcntl.h>

#include <algorithm>

#include "base/base64.h"
#include "client/artifacts.h"
#include "client/templates.h"
#include "formats/driver_config.h"

namespace drover::client {
namespace {

Limits limits_of(const Start& start, const std::string& shared_cores) {
  constexpr std::int64_t kMebibyte = 1 << 20;
  const model::Resources& asked = start.task.resources;
  const model::Allotment& allotment = start.order.assignment.allotment;
  const std::vector<int> cores = allotment.cores_for(start.group, start.task);
  const bool bursts = allotment.may_burst && asked.memory_max_mb != 0;
  const std::int64_t mhz = asked.cpu + (std::ssize(cores) * start.order.node->mhz_per_core);
  return {.memory = std::max(bursts ? asked.memory_max_mb : asked.memory_mb, 0) * kMebibyte,
          .soft_memory = bursts ? asked.memory_mb * kMebibyte : 0,
          .cpu_shares = std::clamp<std::int64_t>(mhz, 2, 262144),  // The kernel's range.
          .cores = cores.empty() ? shared_cores : list_of_cores(cores)};
}

Status check_user(const model::Task& task, const Site& site) {
  std::string user = split(task.user, ":")[0];
  if (const auto number = parse_integer<uid_t>(user)) user = name_of_user(*number);
  if (std::ranges::count(site.checked_drivers, task.driver) == 0 ||
      std::ranges::count(site.denied_users, user) == 0)
    return {};
  return invalid("running as user {} is disallowed by the client's user.denylist", quote(user));
}

// `stage` names the event for a failure at the point that was reached.
Result<Prepared> prepare(const node::StartRun& order, const Site& site, Drivers& drivers,
                         const std::string& shared_cores, const Progress& progress,
                         std::string& stage) {
  const model::Group& group = *order.job->find_group(order.assignment.group);
  const model::Task& task = *group.find_task(order.task);
  Driver* driver = drivers.named(task.driver);
  if (driver == nullptr)
    return invalid("this node no longer offers the driver {}", quote(task.driver));
  TRY(check_user(task, site));
  const auto as_written = [](std::string_view text) { return std::string(text); };
  Footing footing =
      TRY(driver->footing(task, TRY(formats::read_driver_config(task, group, as_written))));

  stage = "Setup Failure";
  const TaskFolder folder =
      TRY(TaskFolder::open(site.alloc_root / order.id.alloc.text(), task.name, footing.view,
                           footing.account ? std::optional(footing.account->owner) : std::nullopt));
  if (!order.assignment.donors.empty() && !order.has_run)
    TRY(inherit_disk({order, folder, progress, site.fetch_program, *site.loop, site.ask_server}));
  TRY(folder.furnish(site.may_mount ? std::optional(std::max(task.resources.secrets_mb, 1))
                                    : std::nullopt));
  Environment environment(order, folder, std::move(footing.inherited), footing.inner_ports);
  const Start start{order, group, task, folder, environment, footing.account, progress};

  if (task.dispatch_payload && !order.job->payload.empty() && !order.has_run)
    TRY(folder.root().write_file(folder.destination("local/" + task.dispatch_payload->file),
                                 decode_base64(order.job->payload).value_or(""), 0644,
                                 folder.owner()));

  stage = "Failed Artifact Download";
  TRY(fetch_artifacts(start, site.fetch_program, site.artifact_rules));

  stage = "Setup Failure";
  const bool keep_existing = order.has_run && !task.restart_policy.render_templates;
  TRY(render_templates(folder, task, keep_existing, environment));
  os::Fd logs = TRY(folder.root().open_file(kLogsPath, O_RDONLY | O_DIRECTORY));

  stage = "Driver Failure";
  const Json config = TRY(formats::read_driver_config(
      task, group, [&](std::string_view text) { return environment.interpolate(text); }));
  shim::Launch launch = TRY(driver->prepare(start, config, limits_of(start, shared_cores)));
  launch.log_name = task.name;
  launch.numbers.grace = order.grace.count();
  launch.numbers.log_file_size = std::int64_t{task.log_config.max_file_size_mb} << 20U;
  launch.numbers.log_files = task.log_config.disabled ? 0 : task.log_config.max_files;
  return Prepared{std::move(launch), std::move(logs)};
}

}  // namespace

bool may_start_slowly(const node::StartRun& order) {
  const model::Task& task = *order.job->find_group(order.assignment.group)->find_task(order.task);
  return task.driver == "docker" || !task.artifacts.empty() || !task.volume_mounts.empty() ||
         !order.assignment.donors.empty();
}

tl::expected<Prepared, node::StartFailed> prepare(const node::StartRun& order, const Site& site,
                                                  Drivers& drivers, const std::string& shared_cores,
                                                  const Progress& progress) {
  std::string stage = "Driver Failure";
  return prepare(order, site, drivers, shared_cores, progress, stage)
      .map_error([&](const Error& error) {
        return node::StartFailed{stage, error.message, error.code == Error::Code::kUnavailable};
      });
}

}  // namespace drover::client
