#include "programs/sim/script/jobs.h"

#include "formats/job_file.h"
#include "formats/job_json.h"
#include "programs/sim/timeline.h"

namespace drover::sim {
namespace {

// The HCL arguments for those of `names` that are set.
std::string arguments(const Clause& clause, const Strings& names) {
  std::string text;
  for (const std::string& name : names) {
    if (clause.has(name)) text += fmt::format("{} = \"{}\"\n", name, clause.text(name));
  }
  return text;
}

std::string block(const Clause& clause, std::string_view type, const Strings& names) {
  const std::string body = arguments(clause, names);
  return body.empty() ? "" : fmt::format("{} {{\n{}}}\n", type, body);
}

std::string job_settings(const Clause& head) {
  std::string text = arguments(head, {"type", "priority"});
  if (head.has("parameterized")) text += "parameterized {}\n";
  if (!head.has("every")) return text;
  return text + fmt::format("periodic {{\ncron = \"*/{} * * * * * *\"\n{}}}\n", head.text("every"),
                            arguments(head, {"prohibit_overlap", "enabled"}));
}

// With no `rolls`, an update replaces all at once.
std::string update_settings(const Clause& head) {
  if (head.text("type").ends_with("batch")) return "";
  return fmt::format("update {{\nmax_parallel = {}\nmin_healthy_time = \"{}\"\n{}}}\n",
                     head.text("rolls", "0"), head.text("proven_after", "5s"),
                     arguments(head, {"canary", "auto_promote", "auto_revert", "health_check",
                                      "healthy_deadline", "progress_deadline"}));
}

// The service has the job's name, and one tag that tells its instances apart.
std::string service_settings(const Clause& head) {
  if (!head.has("serves") && !head.has("check_every")) return "";
  const std::string check = fmt::format(
      "check {{\ntype = \"tcp\"\nname = \"up\"\ntimeout = \"1s\"\ninterval = \"{}\"\n{}}}\n",
      head.text("check_every"), block(head, "check_restart", {"limit", "grace"}));
  return fmt::format(
      "service {{\nname = \"{0}\"\nprovider = \"nomad\"\nport = \"80\"\ntags = [\"{1}\"]\n"
      "canary_tags = [\"canary:{1}\"]\n{2}}}\n",
      head.word(1), "${NOMAD_ALLOC_INDEX}@${node.unique.name}",
      head.has("check_every") ? check : "");
}

// `reads` is "var", for its job's variable, "vault", for a leased password, or the name of a
// service. With `healthy`, it reads that with `service`.
std::string template_text(const Clause& task, const std::string& job) {
  const std::string source = task.text("reads");
  if (source == "var")
    return R"({{ with nomadVar \"nomad/jobs/)" + job + R"(\" }}{{ .value }}{{ end }})";
  if (source == "vault")
    return R"({{ with secret \"database/creds/app\" }}{{ .Data.password }}{{ end }})";
  return "{{ range " + std::string(task.has("healthy") ? "service" : "nomadService") + R"( \")" +
         source + R"(\" }}{{ index .Tags 0 }} {{ end }})";
}

// `vault` may name the change mode for a new token.
std::string vault_settings(const Clause& task) {
  if (!task.has("vault") && task.text("reads") != "vault") return "";
  const std::string mode = task.text("vault", "true");
  return fmt::format(
      "vault {{ change_mode = \"{}\" }}\nidentity {{\nname = \"vault_default\"\naud = "
      "[\"vault.io\"]\nttl = \"1h\"\n}}\n",
      mode == "true" ? "restart" : mode);
}

std::string template_settings(const Clause& task, const std::string& job) {
  if (!task.has("reads")) return "";
  const std::string text = template_text(task, job);
  return fmt::format(
      "template {{\ndestination = \"local/t\"\nchange_signal = \"SIGHUP\"\nsplay = \"{}\"\n"
      "data = \"{}\"\n{}}}\n",
      task.text("splay", "0s"), text, arguments(task, {"change_mode"}));
}

// `opens` and `closes` count minutes from the one in which the world begins.
std::string schedule_settings(const Clause& task) {
  if (!task.has("closes")) return "";
  const auto minute_and_hour = [&](const std::string& setting) {
    const auto minute = (Timeline::kBeginning.time_since_epoch() / 1min) +
                        parse_integer<int>(task.text(setting)).value_or(0);
    return fmt::format("{} {}", minute % 60, minute / 60 % 24);
  };
  return fmt::format(
      "schedule {{\ncron {{\nstart = \"{} * * *\"\nend = \"{}\"\ntimezone = \"UTC\"\n}}\n}}\n",
      minute_and_hour("opens"), minute_and_hour("closes"));
}

std::string group_settings(const Clause& head) {
  std::string text = arguments(head, {"count", "shutdown_delay", "max_run_duration"}) +
                     block(head, "constraint", {"distinct_hosts"});
  if (head.has("static") || head.has("network"))
    text += fmt::format("network {{\nmode = \"{}\"\n{}}}\n", head.text("network"),
                        block(head, "port \"p\"", {"static"}));
  for (const auto& [setting, type] : {std::pair("class", "constraint"), {"prefers", "affinity"}}) {
    if (head.has(setting))
      text += fmt::format("{} {{\nattribute = \"${{node.class}}\"\nvalue = \"{}\"\n}}\n", type,
                          head.text(setting));
  }
  if (head.has("spread")) text += "spread { attribute = \"${node.datacenter}\" }\n";
  text += block(head, "disruption_budget", {"min_available", "max_unavailable"}) +
          block(head, "ephemeral_disk", {"sticky", "migrate"}) +
          block(head, "migrate", {"max_parallel", "min_healthy_time"}) +
          block(head, "disconnect", {"lost_after", "replace", "reconcile", "stop_on_client_after"});
  if (head.has("tolerates")) {
    const std::string key =
        head.text("tolerates") == "all" ? "" : taint_key(head.text("tolerates"));
    text += fmt::format(
        "toleration {{\nkey = \"{}\"\noperator = \"Exists\"\n{}}}\n", key,
        head.has("for") ? "effect = \"NoExecute\"\nduration = \"" + head.text("for") + "\"\n" : "");
  }
  if (head.has("retries")) {
    const bool unlimited = head.text("retries") == "unlimited";
    text += fmt::format(
        "reschedule {{\nunlimited = {}\nattempts = {}\ninterval = \"1h\"\ndelay = "
        "\"{}\"\nmax_delay = \"1m\"\ndelay_function = \"{}\"\n}}\n",
        unlimited, unlimited ? "0" : head.text("retries"), head.text("retry_delay", "5s"),
        head.text("retry_function", "constant"));
  }
  return text;
}

}  // namespace

std::string taint_key(const std::string& name) {
  return name == "unreachable" || name == "not-ready" || name.starts_with("out-of-service")
             ? "node.kubernetes.io/" + name
             : name;
}

Result<model::Job> job_from(const std::vector<Clause>& clauses) {
  const Clause& head = clauses[0];
  std::string group = group_settings(head) + update_settings(head) + service_settings(head);
  for (std::size_t i = 1; i < clauses.size(); ++i) {
    const Clause& task = clauses[i];
    group += fmt::format(
        "task \"{}\" {{\ndriver = \"raw_exec\"\nconfig {{ command = \"x\" }}\n{}{}{}{}{}{}}}\n",
        task.word(0), arguments(task, {"kill_timeout", "kill_signal", "shutdown_delay", "leader"}),
        block(task, "env",
              {"runs_for", "exit", "on_signal", "broken", "downloads_for", "copies_for",
               "plugin_for", "ready_after", "release"}),
        template_settings(task, head.word(1)) + schedule_settings(task) + vault_settings(task),
        block(task, "lifecycle", {"hook", "sidecar"}), block(task, "resources", {"cpu", "memory"}),
        block(task, "restart", {"attempts", "delay", "interval", "mode"}));
  }
  const std::string text = fmt::format("job \"{}\" {{\n{}group \"g\" {{\n{}}}\n}}\n", head.word(1),
                                       job_settings(head), group);
  auto job = formats::accept_job(TRY(formats::read_hcl_job("script", text, {})).job);
  if (!job) return invalid("{}", job.error()[0].text());
  // Only a manifest can have a key that old nodes lack, so the model is given one directly.
  if (head.has("new_key"))
    job->task_groups.edit()[0].volumes["v"] = {.type = std::string(model::kEmptyDir),
                                               .permitted_volumes = Strings{}};
  return *std::move(job);
}

}  // namespace drover::sim
