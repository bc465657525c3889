#include "core/cluster/allocs/why.h"

#include "core/cluster/allocs/outbox.h"
#include "core/cluster/jobs/plan/reasons.h"
#include "core/cluster/jobs/why.h"
#include "core/cluster/nodes/why.h"

namespace drover::cluster {
namespace {

bool awaits_start(const Alloc& alloc, const model::Group& group) {
  return alloc.tasks.empty() ||
         std::ranges::any_of(alloc.tasks, [&](const model::TaskStatus& task) {
           const model::Task* spec = group.find_task(task.name);
           return task.state == model::TaskState::kPending && spec != nullptr &&
                  spec->hook() != model::Hook::kPoststop;
         });
}

}  // namespace

Explanation explanation_of(const Explainer& explainer, const Alloc& alloc) {
  const bool is_stopping = !alloc.wanted() && !alloc.ended() && !alloc.unknown_since;
  Explanation why{"allocation",
                  alloc.id.text(),
                  std::string(is_stopping ? "stopping" : name_of(alloc.client_status())),
                  {}};
  add_waits_of_plan(
      explainer, *explainer.state().job(alloc.slot.job),
      [&](const Alloc& each) { return each.id == alloc.id; }, why.reasons);
  add_waits_of_alloc(explainer, alloc, false, why.reasons);
  return why;
}

void add_waits_of_alloc(const Explainer& explainer, const Alloc& alloc, bool is_one_of_many,
                        Reasons& reasons) {
  const State& state = explainer.state();
  if (alloc.ended()) return;
  if (const Ref<NodeRecord> host = state.node(alloc.node); alloc.wanted() && host->awaits_taint())
    add_reason(awaits_turn(explainer, *host), reasons);
  if (alloc.unknown_since) return;
  const model::Job& spec = state.version(alloc.version)->spec;
  const model::Stop* stop = alloc.stop();
  if (stop == nullptr && alloc.waits.empty() &&
      !awaits_start(alloc, *spec.find_group(alloc.slot.group)))
    return;

  const std::string id = alloc.id.short_text();
  Reasons own = alloc.waits;
  if (const Ref<Alloc> predecessor = awaited_predecessor(state, alloc)) {
    add_reason(awaits_exit(spec, *predecessor), reasons);
    return;
  }
  if (stop != nullptr && std::ranges::count(own, Code::kStopping, &model::Reason::code) == 0) {
    own = {{Code::kStopping,
            fmt::format("Its node has yet to act on the order to stop ({})", name_of(stop->cause)),
            stop->since, stop->deadline, model::remedy("alloc stop -now", {id}, spec.namespace_)}};
  } else if (own.empty()) {
    own = {{Code::kStarting,
            fmt::format("Node {} is starting it", quote(state.node(alloc.node)->node.name)),
            alloc.stamps.modify_time,
            {},
            model::remedy("alloc stop", {id}, spec.namespace_)}};
  }
  if (std::optional<model::Reason> silence = out_of_touch(explainer, alloc.node))
    add_reason(*std::move(silence), reasons);
  for (model::Reason& reason : own) {
    if (is_one_of_many)
      reason.message =
          fmt::format("{} ({}): {}", model::alloc_name(spec.id, alloc.slot.group, alloc.slot.index),
                      id, reason.message);
    add_reason(std::move(reason), reasons);
  }
}

void add_cause(const Alloc& failed, model::Reason& reason) {
  for (const model::TaskStatus& task : failed.tasks) {
    if (const model::TaskEvent* setback = task.failed ? model::latest_setback(task) : nullptr)
      reason.message += fmt::format(". Task {}: {}", quote(task.name), setback->message);
  }
}

}  // namespace drover::cluster
