// When a running task's templates and tokens are written again, and what a change means for it.

#include <algorithm>
#include <set>

#include "base/probe.h"
#include "core/node/credentials/deliveries.h"
#include "core/node/lifecycle.h"
#include "core/node/templates.h"

namespace drover::node {
namespace {

constexpr const char* kUsersRestart = "User requested a restart within the disruption budget";

bool takes_changes(const Task& task) {
  return task.live() != nullptr && task.live()->started && !task.live()->signal_announced;
}

std::uint64_t newest_of(const Rendering& rendering, const Answers& answers) {
  std::uint64_t newest = 0;
  for (const model::Query& query : rendering.queries) {
    if (const Answers::Entry* entry = answers.find(query))
      newest = std::max(newest, entry->edition);
  }
  return newest;
}

}  // namespace

// What a change to one rendering means for its task.
struct Lifecycle::ChangeRule {
  std::string_view mode;
  std::string_view signal;
  std::string news{};  // Empty for a template.
  const model::ChangeScript* script = nullptr;
  Duration splay{};
  model::TemplateWait wait{};
};

std::vector<Lifecycle::ChangeRule> Lifecycle::change_rules_of(const model::Task& spec) {
  std::vector<ChangeRule> rules;
  rules.reserve(spec.templates.size());
  for (const model::Template& item : spec.templates)
    rules.push_back({item.change_mode, item.change_signal, "",
                     item.change_script ? &*item.change_script : nullptr, item.splay,
                     item.wait.value_or(model::TemplateWait{})});
  for (Delivery& delivery : deliveries_of(spec))
    rules.push_back({delivery.change_mode, delivery.change_signal, std::move(delivery.news)});
  return rules;
}

// The splay comes before the rendering, so a change that is over by then disturbs nothing.
void Lifecycle::schedule_rendering(Rendering& rendering, const ChangeRule& rule,
                                   const Answers& answers) const {
  const Instant now = context_.now.steady;
  if (!rendering.edition) {  // The agent died before it stored the first rendering.
    pull_forward(rendering.due, now);
    return;
  }
  const std::uint64_t newest = newest_of(rendering, answers);
  if (newest <= *rendering.edition) return;
  rendering.edition = newest;
  const model::TemplateWait& wait = rule.wait;
  const Duration quiet = wait.min.value_or(0s);
  if (rendering.due && quiet == 0s) return;
  if (!rendering.due) rendering.stale_since = now;
  const Duration longest = wait.max > 0s ? *wait.max : 4 * quiet;
  rendering.due = std::min(now + quiet, rendering.stale_since + longest) +
                  Duration(context_.random.below(rule.splay.count()));
}

void Lifecycle::render_due_templates(Task& task) {
  if (!takes_changes(task) || task.is_rendering) return;
  const std::vector<ChangeRule> rules = change_rules_of(spec_of(task));
  if (rules.empty()) return;
  const std::shared_ptr<const Answers> answers = with_credentials(
      context_.answers, context_.keeper.answers_of({alloc_.assignment.id, task.status.name}));
  task.renderings.resize(rules.size());
  std::set<std::size_t> due;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    Rendering& rendering = task.renderings[i];
    schedule_rendering(rendering, rules[i], *answers);
    if (rendering.due.value_or(Instant::max()) > context_.now.steady) continue;
    rendering.due.reset();
    due.insert(i);
  }
  // An update in place may have put a new name in a service.
  const auto is_known = [&](const std::string& name) { return task.service_values.contains(name); };
  if (due.empty() && std::ranges::all_of(names_in_services(spec_of(task)), is_known)) return;
  task.is_rendering = true;
  context_.effects.emplace_back(Render{order_for(task), std::move(due), answers});
}

std::optional<Instant> Lifecycle::next_rendering(const Task& task) {
  std::optional<Instant> next;
  for (const Rendering& rendering : task.renderings) pull_forward(next, rendering.due);
  return takes_changes(task) && !task.is_rendering ? next : std::nullopt;
}

std::string Lifecycle::digests_that_restart(const Task& task) const {
  const std::vector<ChangeRule> rules = change_rules_of(spec_of(task));
  std::string digests;
  for (std::size_t i = 0; i < task.renderings.size(); ++i) {
    if (rules[i].mode == "restart") digests += task.renderings[i].digest;
  }
  return digests;
}

// from-state: the digest is stored with the restart or the signal that it causes. So a change that
// a crash cuts short is found again.
void Lifecycle::take_renderings(const Rendered& news) {
  Task& task = *alloc_.find_task(news.task);
  task.is_rendering = false;
  if (Live* live = task.live(); live != nullptr && !live->awaits_turn)
    live->started_with = digests_that_restart(task);
  const std::vector<ChangeRule> rules = change_rules_of(spec_of(task));
  std::vector<ChangeRule> changed;
  for (const auto& [index, attempt] : news.attempts) {
    Rendering& rendering = task.renderings.at(index);
    if (!attempt.trouble.empty() && attempt.trouble != rendering.trouble)
      note(task, "Template", attempt.trouble, {{"message", attempt.trouble}});
    if (!attempt.digest.empty() && !rendering.digest.empty() && attempt.digest != rendering.digest)
      changed.push_back(rules[index]);
    rendering = {attempt.queries, attempt.digest.empty() ? rendering.digest : attempt.digest,
                 attempt.trouble, attempt.remedy, news.edition};
    rendering.secret_queries = attempt.secret_queries;
  }
  if (Live* live = task.live(); live != nullptr && !live->started) {
    const bool is_of_credentials =
        !news.attempts.empty() && news.attempts.begin()->first >= spec_of(task).templates.size();
    live->awaits = is_of_credentials ? "Its credentials are being fetched"
                                     : "Its templates are being rendered";
    if (news.is_ready) live->awaits.clear();
    if (news.is_ready) task.service_values.clear();
  }
  if (news.is_ready)
    task.service_values.insert(news.service_values.begin(), news.service_values.end());
  if (takes_changes(task)) act_on(changed, task);
}

void Lifecycle::act_on(const std::vector<ChangeRule>& changed, Task& task) {
  Live& live = *task.live();
  if (live.restart_asked) return;
  const auto restarting = std::ranges::find(changed, "restart", &ChangeRule::mode);
  if (live.awaits_turn && live.user_turn == UserTurn::kNone &&
      live.started_with == digests_that_restart(task)) {
    live.awaits_turn = false;  // The change has been taken back, so the task is up to date.
  } else if (!alloc_.ending && restarting != changed.end()) {
    probe<"a template restarts its task">();
    live.change = restarting->news;
    ask_for_turn(task);
    take_turn();
    if (live.restart_asked) return;
  }
  std::set<std::string_view> signals;
  for (const ChangeRule& rule : changed) {
    if (rule.mode == "signal" && signals.insert(rule.signal).second)
      send_signal(task, std::string(rule.signal), rule.news);
    if (rule.mode == "script")
      context_.effects.emplace_back(RunScript{order_for(task), *rule.script});
  }
}

// Tasks that ask while a request is open share its turn.
void Lifecycle::ask_for_turn(Task& task) {
  if (!alloc_.awaits_turn()) ++alloc_.turns_asked;
  task.live()->awaits_turn = true;
}

// budget: all replicas hear of a change at once, so only a server can keep them from all
// restarting.
void Lifecycle::take_turn() {
  const bool has_peers = context_.job->is_system() || group_.count > 1;
  const bool is_paced = group_.disruption_budget || (group_.rolls() && has_peers);
  if (alloc_.ending || (is_paced && alloc_.assignment.restart_turn < alloc_.turns_asked)) return;
  bool includes_ended = false;
  for (Task& task : alloc_.tasks) {
    const Live* live = task.live();
    if (live == nullptr || !live->awaits_turn || live->restart_asked) continue;
    includes_ended = includes_ended || live->user_turn == UserTurn::kAllTasks;
    const std::string change =
        live->change.empty() ? "Template with change_mode restart re-rendered" : live->change;
    ask_restart(task, live->user_turn == UserTurn::kNone ? change : kUsersRestart);
  }
  for (Task& task : alloc_.tasks) {
    if (includes_ended && task.dead()) restart_now({&task}, kUsersRestart);
  }
}

void Lifecycle::note_script(int run, const CheckResult& result, bool is_vital) {
  Task& task = *task_with(run);
  if (result.status == CheckStatus::kPassing) {
    note(task, "Task hook message", "Template ran its change_script");
    return;
  }
  const bool fails = is_vital && !task.live()->stop;
  note(task, "Task hook failed", "Template's change_script failed: " + quote(trim(result.output)),
       {{"fails_task", fails ? "true" : "false"}});
  task.status.failed = task.status.failed || fails;
}

}  // namespace drover::node
