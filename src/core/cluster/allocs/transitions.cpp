#include "core/cluster/allocs/transitions.h"

#include "base/check.h"

namespace drover::cluster {
namespace {

void check_transition(Cluster&, const Alloc* before, const Alloc* after) {
  if (before == nullptr || after == nullptr) return;
  CHECK(after->slot.job == before->slot.job && after->slot.index == before->slot.index);
  CHECK(after->phase.index() >= before->phase.index());
  // outcome: an end is written once.
  if (const auto* end = std::get_if<model::Ended>(&before->phase))
    CHECK(after->ended_as(end->outcome));
  // one-stop: a stop keeps its cause, and can only come closer.
  if (const model::Stop* earlier = before->stop()) {
    const model::Stop* stop = after->stop();
    CHECK(stop != nullptr && stop->cause == earlier->cause && stop->since == earlier->since);
    CHECK(stop->urgency >= earlier->urgency && stop->deadline <= earlier->deadline);
  }
}

}  // namespace

void check_alloc_transitions(Cluster& cluster) { cluster.listen<Alloc>(check_transition); }

}  // namespace drover::cluster
