#include "core/cluster/sets/rulings.h"

#include <algorithm>
#include <ranges>

namespace drover::cluster {
namespace {

constexpr const char* kBackoffLimit = "BackoffLimitExceeded";
constexpr const char* kBackoffMessage = "Job has reached the specified backoff limit";

bool is_met(const model::PodSuccessRule& rule, const State& state, const Child& child) {
  if (child.tally.slots_succeeded < rule.count) return false;
  if (rule.indexes.empty()) return true;
  const std::vector<int> indexes =
      model::parse_ranges(rule.indexes, 0, model::members_of(*child.spec))
          .value_or(std::vector<int>{});
  return std::ranges::count_if(indexes, [&](int index) {
           const Ref<Slot> slot =
               state.slot({child.job->serial, child.spec->task_groups[0].name, index, {}});
           return slot != nullptr && slot->standing == Standing::kSucceeded;
         }) >= rule.count;
}

std::optional<Ruling> judge_pods(const State& state, const Child& child, Instant now) {
  const model::Group& group = child.spec->task_groups[0];
  const model::Pod& pod = *group.pod;
  const Tally& tally = child.tally;
  const auto failure = [&](const char* reason, const char* message) {
    return Ruling{false, reason, message, now};
  };
  if (child.part.failures > pod.backoff_limit || tally.crashes >= std::max(pod.backoff_limit, 1))
    return failure(kBackoffLimit, kBackoffMessage);
  if (pod.is_queue && tally.slots_succeeded > 0 && tally.unended() == 0)
    return Ruling{true, "CompletionsReached", "A pod has succeeded, and the rest have ended", now};
  if (deadline_of(child).value_or(Instant::max()) <= now)
    return failure("DeadlineExceeded", "Job was active longer than specified deadline");
  if (pod.max_failed_indexes && tally.slots_failed > *pod.max_failed_indexes)
    return failure("MaxFailedIndexesExceeded",
                   "Job has exceeded the specified maximal number of failed indexes");
  if (tally.slots_succeeded + tally.slots_failed >= group.count)
    return failure("FailedIndexes", "Job has failed indexes");
  for (std::size_t i = 0; i < pod.success_rules.size(); ++i) {
    if (is_met(pod.success_rules[i], state, child))
      return Ruling{true, "SuccessPolicy", fmt::format("Matched rules at index {}", i), now};
  }
  return std::nullopt;
}

// A start that failed has the code that Kubernetes gives it.
int exit_code_of(const model::TaskStatus& task) {
  constexpr int kCouldNotStart = 128;
  for (const model::TaskEvent& event : std::views::reverse(task.events)) {
    if (const std::string* code = lookup(event.details, "exit_code"))
      return parse_integer<int>(*code).value_or(0);
  }
  return task.failed ? kCouldNotStart : 0;
}

bool is_disrupted(const Alloc& pod) {
  if (pod.ended_as(model::Outcome::kLost)) return true;
  // A pod that was interrupted with no stop order was stopped by its node, as for a termination
  // notice.
  return pod.stop() == nullptr ? pod.ended_as(model::Outcome::kInterrupted)
                               : pod.stop()->cause != model::Cause::kAllocStop;
}

// Empty if the rule does not match.
std::string match_of(const model::PodFailureRule& rule, const Alloc& pod, const std::string& name) {
  if (rule.on_disruption)
    return is_disrupted(pod) ? fmt::format("Pod {} has condition DisruptionTarget", name) : "";
  for (const model::TaskStatus& task : pod.tasks) {
    const int code = task.state == model::TaskState::kDead ? exit_code_of(task) : 0;
    if (code != 0 && (rule.container.empty() || rule.container == task.name) &&
        (std::ranges::count(rule.exit_codes, code) > 0) != rule.is_negated)
      return fmt::format("Container {} for pod {} failed with exit code {}", task.name, name, code);
  }
  return "";
}

}  // namespace

std::optional<Instant> deadline_of(const Child& child) {
  const std::optional<model::Pod>& pod = child.spec->task_groups[0].pod;
  if (!pod || !pod->active_deadline) return std::nullopt;
  return child.part.started_at + *pod->active_deadline;
}

std::optional<Ruling> judge_child(const State& state, const Child& child, Instant now) {
  if (child.tally.slots_succeeded >= model::members_of(*child.spec))
    return Ruling{true, "CompletionsReached", "Reached expected number of succeeded pods", now};
  if (child.spec->task_groups[0].pod) return judge_pods(state, child, now);
  if (child.tally.slots_failed == 0) return std::nullopt;
  // The limit is that of the `reschedule` block.
  return Ruling{false, kBackoffLimit, kBackoffMessage, now};
}

PodFate fate_of(const Alloc& pod, const model::Job& spec) {
  constexpr std::size_t kSuffixLength = 5;
  const std::vector<model::PodFailureRule>& rules = spec.task_groups[0].pod->failure_rules;
  const std::string name = fmt::format("{}/{}-{}-{}", spec.namespace_, spec.id, pod.slot.index,
                                       pod.id.text().substr(0, kSuffixLength));
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (const std::string match = match_of(rules[i], pod, name); !match.empty())
      return {rules[i].action,
              fmt::format("{} matching {} rule at index {}", match, rules[i].action, i)};
  }
  return {};
}

std::string describe_end(const Alloc& member) {
  if (member.ended_as(model::Outcome::kLost)) return "was lost with its node";
  if (member.stop() != nullptr)
    return fmt::format("was stopped ({})", name_of(member.stop()->cause));
  for (const model::TaskStatus& task : member.tasks) {
    if (!task.failed && task.crashes == 0) continue;
    const model::TaskEvent* mishap = model::latest_mishap(task);
    return fmt::format(
        "failed in {}: {}", quote(task.name),
        mishap != nullptr ? mishap->message : fmt::format("exit code {}", exit_code_of(task)));
  }
  return "failed";
}

}  // namespace drover::cluster
