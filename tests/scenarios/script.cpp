#include "scenarios/script.h"

#include <stdexcept>

#include "cluster/jobs/status.h"
#include "formats/job_file.h"
#include "formats/job_json.h"
#include "scenarios/world.h"

namespace drover::testing {
namespace {

// "a b=1" gives the words {"a", "b=1"} and the settings {a: "", b: "1"}.
struct Clause {
  explicit Clause(std::string_view text) : words(split(trim(text), " ")) {
    for (const std::string& word : words) {
      const Strings parts = split(word, "=");
      settings[parts[0]] = parts.size() > 1 ? parts[1] : "";
    }
  }

  // The HCL arguments for those of `names` that are set.
  [[nodiscard]] std::string arguments(const Strings& names) const {
    std::string text;
    for (const std::string& name : names) {
      if (const std::string* value = lookup(settings, name))
        text += fmt::format("{} = \"{}\"\n", name, value->empty() ? "true" : *value);
    }
    return text;
  }

  [[nodiscard]] std::string block(std::string_view type, const Strings& names) const {
    return arguments(names).empty() ? "" : fmt::format("{} {{\n{}}}\n", type, arguments(names));
  }

  Strings words;
  StringMap settings;
};

model::Job job_from(const Strings& clauses) {
  const Clause head(clauses[0]);
  std::string group =
      head.arguments({"count", "shutdown_delay"}) + head.block("constraint", {"distinct_hosts"});
  if (head.settings.contains("static"))
    group += "network {\n" + head.block("port \"p\"", {"static"}) + "}\n";
  for (std::size_t i = 1; i < clauses.size(); ++i) {
    const Clause task(clauses[i]);
    group += fmt::format(
        "task \"{}\" {{\ndriver = \"raw_exec\"\nconfig {{ command = \"x\" }}\n{}{}{}{}{}}}\n",
        task.words[0], task.arguments({"kill_timeout", "kill_signal", "shutdown_delay", "leader"}),
        task.block("env", {"runs_for", "exit", "on_signal", "broken", "release"}),
        task.block("lifecycle", {"hook", "sidecar"}), task.block("resources", {"cpu"}),
        task.block("restart", {"attempts", "delay", "interval", "mode"}));
  }
  const std::string text = fmt::format("job \"{}\" {{\n{}group \"g\" {{\n{}}}\n}}\n", head.words[1],
                                       head.arguments({"type", "priority"}), group);
  const auto job = formats::accept_job(formats::read_hcl_job("scenario", text, {}).value().job);
  if (!job) throw std::runtime_error(model::summarize(job.error()));
  return *job;
}

class Script {
 public:
  std::string run(const std::string& line) {
    const Strings clauses = split(line, " : ");
    const Clause command(clauses[0]);
    const std::string& verb = command.words[0];
    if (verb == "run") {
      const model::Job job = job_from(clauses);
      for (const std::string& warning : world_.cluster().grace_warnings(job))
        world_.say("warning: " + warning);
      report(world_.cluster().register_job(job, {}, {}, world_.now()));
    } else if (!act_on_world(verb, command) && !act_on_job(verb, command)) {
      throw std::runtime_error("unknown command: " + line);
    }
    world_.settle();
    return world_.take_transcript();
  }

 private:
  template <class T>
  void report(const Result<T>& result) {
    if (!result) world_.say("refused: " + result.error().message);
  }

  bool act_on_world(const std::string& verb, const Clause& command) {
    if (verb == "agent") {
      if (const std::string* limit = lookup(command.settings, "max_kill_timeout"))
        world_.node().max_kill_timeout = parse_duration(*limit).value_or(-1s);
      if (command.settings.contains("store_lost")) world_.lose_node_store();
      world_.start_agent();
    } else if (verb == "crash") {
      world_.crash_agent();
    } else if (verb == "advance") {
      world_.advance(parse_duration(command.words[1]).value_or(0s));
    } else if (verb == "kill-shim") {
      world_.machine().kill_shims(command.words[1]);
    } else if (verb == "gc") {
      world_.cluster().collect_garbage(world_.now());
    } else {
      return false;
    }
    return true;
  }

  bool act_on_job(const std::string& verb, const Clause& command) {
    using enum model::Urgency;
    const model::JobKey key{"default", command.words[1]};
    const auto has = [&](const char* name) { return command.settings.contains(name); };
    model::Urgency urgency = has("no_delay") ? kSkipDelay : kGraceful;
    if (has("now")) urgency = kNow;
    const std::string task = has("task") ? command.settings.at("task") : "";
    if (verb != "stop" && verb != "status" && newest(key) == nullptr) {
      world_.say("refused: no allocation");
    } else if (verb == "stop") {
      world_.cluster().stop_job(key, urgency, has("purge"), world_.now());
    } else if (verb == "revert") {
      report(world_.cluster().revert_job(key, std::stoul(command.words[2]), {}, world_.now()));
    } else if (verb == "stop-alloc") {
      report(world_.cluster().stop_alloc(newest(key)->id, urgency, world_.now()));
    } else if (verb == "restart") {
      report(world_.runner().restart(newest(key)->id, task, has("all"), world_.node_time()));
    } else if (verb == "status") {
      show_status(key);
    } else if (verb == "events") {
      show_events(*newest(key), task);
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] cluster::Ref<model::Alloc> newest(const model::JobKey& key) const {
    const cluster::State& state = world_.cluster().state();
    const auto jobs = state.incarnations(key);
    const auto allocs = state.allocs_of(jobs.empty() ? 0 : jobs.back()->serial);
    return allocs.empty() ? nullptr : allocs.back();
  }

  void show_status(const model::JobKey& key) {
    const cluster::State& state = world_.cluster().state();
    const auto job = state.job(key);
    if (job == nullptr) {
      world_.say(key.id + " not found");
      return;
    }
    const auto version = state.version(job->version);
    const cluster::Tally tally = cluster::tally_of(state, *job, "g");
    std::string line = fmt::format("{} v{} {}: {} queued, {} starting, {} running", key.id,
                                   version->number, name_of(status_of(state, *job)),
                                   queued(version->spec, version->spec.task_groups[0], tally),
                                   tally.starting, tally.running);
    for (const auto& eval : state.evals_with(cluster::EvalStatus::kBlocked, job->serial)) {
      line += "; blocked on " + join(keys_of(eval->failures[0].exhausted), ", ") +
              join(keys_of(eval->failures[0].filtered), ", ");
    }
    world_.say(line);
  }

  void show_events(const model::Alloc& alloc, const std::string& name) {
    for (const model::TaskStatus& task : alloc.tasks) {
      if (!name.empty() && task.name != name) continue;
      for (const model::TaskEvent& event : task.events) {
        const std::string* limit = lookup(event.details, "limited_by");
        world_.say(fmt::format(
            "{} ago, {}: {}{}",
            format_duration(
                std::chrono::round<std::chrono::milliseconds>(world_.now() - event.time)),
            event.type, event.message, limit == nullptr ? "" : " [" + *limit + "]"));
      }
    }
  }

  World world_;
};

}  // namespace

Interpreter new_world() {
  return [script = std::make_shared<Script>()](const std::string& command) {
    return script->run(command);
  };
}

}  // namespace drover::testing
