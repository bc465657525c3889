#include "programs/cli/output.h"
#include "programs/cli/tables.h"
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

Strings row_of(const Json& entry) {
  const Duration left(integer_at(entry, "TimeLeft"));
  const std::string hook = text_at(entry, "Hook");
  std::string step = text_at(entry, "Step");
  if (step == "draining") step += fmt::format(" (attempt {})", integer_at(entry, "Attempt"));
  if (const std::string result = text_at(entry, "Result"); !result.empty()) {
    step += fmt::format(" ({})", result);
  } else if (!hook.empty() && !flag_at(entry, "Heartbeating")) {
    step += " (no heartbeats)";
  }
  return {text_at(entry, "InstanceID"),
          hook.empty() ? text_at(entry, "Kind") : text_at(entry, "Group") + "/" + hook,
          text_at(entry, "Node"),
          step,
          at(entry, "TimeLeft").is_null()
              ? ""
              : format_duration(std::chrono::floor<std::chrono::seconds>(left)),
          text_at(at(entry, "Reason"), "Message")};
}

cli::ExitCode status(const cli::Invocation& flags) {
  const Json all = TRY(ask_handler(flags));
  JsonArray shown;
  cli::Rows rows{{"Instance", "Hook", "Node", "Step", "Time Left", "Waiting For"}};
  for (const Json& entry : items_of(all)) {
    if (text_at(entry, "Step") == "done" && !flags.on("all")) continue;
    shown.push_back(entry);
    rows.push_back(row_of(entry));
  }
  if (flags.on("json")) return cli::print_json(shown);
  shown.empty() ? cli::print("No hooks are being held\n") : cli::print_table("", rows);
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
