#include "programs/sim/task_services.h"

#include "base/overloaded.h"
#include "core/cluster/access/identities.h"
#include "core/node/credentials/deliveries.h"
#include "core/node/templates.h"

namespace drover::sim {
namespace {

class Files final : public node::TemplateHost {
 public:
  Files(Machine& machine, const node::StartRun& order) : machine_(machine), order_(order) {}

  [[nodiscard]] Result<std::string> source(const model::Template&) const override { return ""; }
  [[nodiscard]] std::optional<std::string> last(const model::Template&) const override {
    return machine_.file_of(order_);
  }
  [[nodiscard]] bool holds(const model::Template&, std::string_view text) const override {
    return machine_.file_of(order_) == text;
  }
  Status write(const model::Template& item, std::string_view text) override {
    if (item.dest_path == "secrets/vault_token") {
      machine_.write_token(order_, text);
    } else {
      machine_.write_file(order_, text);
    }
    return {};
  }
  [[nodiscard]] Result<File> read(const std::string&) const override {
    return not_found("there is no such file");
  }
  [[nodiscard]] Instant wall_time() const override { return {}; }
  [[nodiscard]] InterfaceAddresses interfaces() const override { return {}; }

 private:
  Machine& machine_;
  const node::StartRun& order_;
};

}  // namespace

void TaskServices::carry_out(const node::Effect& effect) {
  match(
      effect,
      [&](const node::StartRun& order) {
        for (const node::SetupStage stage : order.stages) machine_.make(order.id.alloc, stage);
        download(order);
      },
      [&](const node::SetUp& order) { set_up(order); },
      [&](const node::CallOffSetUp& order) {
        if (copying_.erase(order.alloc) == 0) return;
        agent_.stage().say("a stage is called off");
        agent_.after(0s, [this, id = order.alloc] {
          host_.hear(id, node::StartFailed{"Setup Failure", "called off", true});
        });
      },
      [&](const node::CallOffStart& order) { call_off(order.id); },
      [&](const node::Publish& news) {
        answers_ = news.answers;
        for (const auto& [id, order] : std::exchange(awaiting_answers_, {})) try_to_start(order);
      },
      [&](const node::PublishCredentials& news) {
        credentials_[news.holder] = news.answers;
        for (const auto& [id, order] : std::exchange(awaiting_answers_, {})) try_to_start(order);
      },
      [&](const node::AskIdentity& call) { ask_identity(call); },
      [&](const node::CallVault& call) { call_vault(call); },
      [&](const node::Render& order) { render(order); },
      [&](const node::LimitRun& order) {
        if (downloading_.contains(order.id) || awaiting_answers_.contains(order.id))
          limits_.insert_or_assign(order.id, order);
        machine_.carry_out(effect);
      },
      [&](const node::RunChecks& order) { run_checks(order); },
      [&](const auto&) { machine_.carry_out(effect); });
}

// The first task's `copies_for` says how long the disk takes, and its `plugin_for` the network: a
// duration, "ever", or "fails-once".
void TaskServices::set_up(const node::SetUp& order) {
  const Uuid id = order.assignment.id;
  const node::SetupStage last = order.stages.back();
  const bool is_network = last == node::SetupStage::kNetwork;
  node::StageMade made{last};
  if (is_network &&
      order.job->find_group(order.assignment.group)->network().mode.starts_with(model::kCniPrefix))
    made.addresses = {machine_.next_lease()};
  for (const node::SetupStage stage : order.stages) {
    if (stage != last) machine_.make(id, stage);
  }
  const std::string* given = lookup(order.job->find_group(order.assignment.group)->tasks[0].env,
                                    is_network ? "plugin_for" : "copies_for");
  const std::string length = given == nullptr ? "" : *given;
  const int attempt = copying_[id] = ++copies_;
  if (length == "ever") return;
  const bool fails = length == "fails-once" && failed_copies_.insert(id).second;
  agent_.after(parse_duration(length).value_or(0s), [this, id, made, attempt, fails, is_network] {
    if (!copying_.contains(id) || copying_.at(id) != attempt) return;
    copying_.erase(id);
    if (fails) {
      machine_.failed_setups.insert(id);
      host_.hear(
          id, node::StartFailed{"Setup Failure",
                                is_network ? "the plugin has failed" : "the disk cannot be written",
                                true});
      return;
    }
    machine_.make(id, made.stage);
    host_.hear(id, made);
  });
}

void TaskServices::download(const node::StartRun& order) {
  const std::string* length = lookup(order.spec().env, "downloads_for");
  if (length == nullptr) {
    try_to_start(order);
    return;
  }
  downloading_.insert(order.id);
  agent_.after(0s, [this, id = order.id] {
    host_.hear(id, node::StartProgress{"Downloading Artifacts", "Downloading an artifact"});
  });
  if (const std::optional<Duration> time = parse_duration(*length)) {
    agent_.after(*time, [this, order] {
      if (downloading_.erase(order.id) > 0) try_to_start(order);
    });
  }
}

Result<bool> TaskServices::ready(const node::StartRun& order) {
  const auto answers = with_credentials(answers_, credentials_[{order.id.alloc, order.task}]);
  const auto tell = [&](const node::Rendered& news) {
    agent_.after(0s, [this, alloc = order.id.alloc, news] { host_.hear(alloc, news); });
    return news.is_ready;
  };
  Files files(machine_, order);
  if (order.spec().vault && !tell(TRY(deliver_for_start(order, *answers, files)))) return false;
  if (order.spec().templates.empty()) return true;
  node::Environment environment(order, {}, credentials_in(order, *answers));
  return tell(TRY(render_for_start(order, *answers, files, environment)));
}

void TaskServices::try_to_start(const node::StartRun& order) {
  const Result<bool> is_ready = ready(order);
  if (!is_ready) {
    agent_.after(0s, [this, id = order.id, error = is_ready.error()] {
      host_.hear(id, node::StartFailed{"Setup Failure", error.message, false});
    });
  } else if (!*is_ready) {
    awaiting_answers_.emplace(order.id, order);
  } else {
    machine_.carry_out(order);
    if (const auto limit = limits_.extract(order.id)) machine_.carry_out(limit.mapped());
  }
}

// Nothing is signed, but the server's own rules say who gets an identity.
void TaskServices::ask_identity(const node::AskIdentity& call) {
  agent_.after(1ms, [this, call] {
    const node::Holder& holder = call.id.holder;
    const ServerAgent& server = servers_.current();
    const Result<JsonObject> claims =
        host_.is_joined() && server.is_awake() && server.host() != nullptr
            ? cluster::claims_for(
                  server.host()->cluster().state(), server.config,
                  {host_.runner().node().id, holder.alloc, holder.task, call.name, {}},
                  server.wall_time())
            : unavailable("no server is in reach");
    host_.hear(call.id, claims ? node::Reply{200, holder.alloc.text() + holder.task}
                               : node::Reply{503, claims.error().message});
  });
}

void TaskServices::call_vault(const node::CallVault& call) {
  vault_.call(call,
              [this, alive = std::weak_ptr(is_alive_), id = call.id](const node::Reply& reply) {
                if (!alive.expired())
                  agent_.after(0s, [this, id, reply] { host_.hear(id, reply); });
              });
}

void TaskServices::call_off(node::RunId id) {
  if (downloading_.erase(id) + awaiting_answers_.erase(id) > 0)
    agent_.after(0s, [this, id] { host_.hear(id, node::NeverLaunched{}); });
}

void TaskServices::render(const node::Render& order) {
  Files files(machine_, order.run);
  node::Environment environment(order.run, {}, credentials_in(order.run, *order.answers));
  agent_.after(0s, [this, alloc = order.run.id.alloc,
                    news = render_again(order, files, environment)] { host_.hear(alloc, news); });
}

void TaskServices::run_checks(const node::RunChecks& order) {
  const std::set<node::CheckId> before = checks_;
  std::erase_if(checks_, [&](const node::CheckId& id) { return id.alloc == order.assignment.id; });
  for (const node::RunChecks::Item& item : order.checks) {
    checks_.insert(item.id);
    if (!before.contains(item.id)) try_check(item.id, item.first_after, item.probe->check.interval);
  }
}

void TaskServices::try_check(const node::CheckId& id, Duration delay, Duration interval) {
  agent_.after(delay, [this, id, interval] {
    if (!checks_.contains(id)) return;
    try_check(id, interval, interval);
    host_.hear(id, machine_.answers_checks(id.alloc)
                       ? node::CheckResult{node::CheckStatus::kPassing}
                       : node::CheckResult{.output = "no answer"});
  });
}

}  // namespace drover::sim
