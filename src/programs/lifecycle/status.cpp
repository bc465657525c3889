#include "programs/cli/output.h"
#include "programs/cli/tables.h"
#include "programs/lifecycle/cloud/hook_status.h"
#include "programs/lifecycle/cloud/service.h"
#include "programs/lifecycle/commands.h"

namespace drover::lifecycle {
namespace {

Result<Json> ask_handler(const cli::Invocation& flags) {
  std::string address = flags.value("metrics-address");
  if (address.empty() && flags.given("data-dir"))
    address = TRY(os::read_file(os::Path(flags.value("data-dir")) / cloud::kAddressFile));
  address = TRY(metrics_address(address)).text();
  const Result<net::Response> response =
      cloud::send({.url = "http://" + address + "/status", .proxy = ""});
  if (!response) return unavailable("no handler at {}: {}", address, response.error().message);
  Result<Json> list = parse_json(response->body);
  if (response->status == 200 && list && list->is_array()) return list;
  return unavailable("what listens at {} is no handler: {}", address, cloud::summary_of(*response));
}

Strings row_of(const cloud::HookStatus& entry) {
  const std::string& hook = entry.Hook;
  std::string step = entry.Step;
  if (step == "draining") step += fmt::format(" (attempt {})", entry.Attempt);
  if (const std::string& result = entry.Result; !result.empty()) {
    step += fmt::format(" ({})", result);
  } else if (!hook.empty() && !entry.Heartbeating) {
    step += " (no heartbeats)";
  }
  return {entry.InstanceID,
          hook.empty() ? entry.Kind : entry.Group + "/" + hook,
          entry.Node,
          step,
          !entry.TimeLeft
              ? ""
              : format_duration(std::chrono::floor<std::chrono::seconds>(*entry.TimeLeft)),
          or_empty(entry.Reason).Message};
}

cli::ExitCode status(const cli::Invocation& flags) {
  const Json all = TRY(ask_handler(flags));
  JsonArray shown;
  cli::Rows rows{{"Instance", "Hook", "Node", "Step", "Time Left", "Waiting For"}};
  for (const Json& item : items_of(all)) {
    const auto entry = from_json<cloud::HookStatus>(item);
    if (entry.Step == "done" && !flags.on("all")) continue;
    shown.push_back(item);
    rows.push_back(row_of(entry));
  }
  if (flags.on("json")) return cli::print_json(shown);
  cli::print_table("", shown.empty() ? cli::Rows{{"No hooks are being held"}} : rows);
  return 0;
}

}  // namespace

cli::Command status_command() {
  return {"lifecycle status",
          "",
          "List each hook, its step, what it waits for and the time left",
          "",
          {{"metrics-address", "ADDRESS", "The handler's. Default: 127.0.0.1:8080."},
           {"data-dir", "PATH", "Or find the handler by its folder."},
           {"all", "", "Also those that are done."},
           {"json", "", "Print JSON."}},
          status,
          false};
}

}  // namespace drover::lifecycle
