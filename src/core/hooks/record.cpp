#include "core/hooks/record.h"

#include "base/check.h"

namespace drover::hooks {

std::string_view name_of(Step step) {
  switch (step) {
    case Step::kFinding: return "finding";
    case Step::kQueued: return "queued";
    case Step::kDraining: return "draining";
    case Step::kPausing: return "pausing";
    case Step::kForcing: return "forcing";
    case Step::kDeregistering: return "deregistering";
    case Step::kConfirming: return "confirming";
    case Step::kCompleting: return "completing";
    case Step::kRemoving: return "removing";
    case Step::kDone: return "done";
    case Step::kPooled: return "pooled";
    case Step::kReopening: return "reopening";
  }
  UNREACHABLE();
}

std::string_view name_of(Ending ending) {
  switch (ending) {
    case Ending::kNone: return "";
    case Ending::kContinue: return "CONTINUE";
    case Ending::kAbandon: return "ABANDON";
    case Ending::kElsewhere: return "ended elsewhere";
  }
  UNREACHABLE();
}

std::string_view Record::kind() const {
  if (spot_warned_at) return "spot";
  return holds.empty() ? "rebalance" : "hook";
}

std::optional<Instant> Record::deadline() const {
  std::optional<Instant> earliest;
  if (spot_warned_at) earliest = *spot_warned_at + kSpotWarning;
  for (const Hold& hold : holds) {
    if (!hold.is_open() || !hold.terms) continue;
    pull_forward(earliest, hold.notice.time + hold.terms->longest_hold());
    if (release != Release::kNone)
      pull_forward(earliest,
                   hold.beat_at.value_or(hold.notice.time) + hold.terms->heartbeat_timeout);
  }
  return earliest;
}

}  // namespace drover::hooks
