// Keeps commits small, since every request waits for one or two. Reports and large jobs can make
// changes faster than those are stored, so they wait their turn.

#include <algorithm>
#include <utility>

#include "base/probe.h"
#include "core/cluster/allocs/reports.h"
#include "core/protocol/server_host.h"

namespace drover::protocol {
namespace {

// Smaller commits shorten the wait, and cost throughput: see docs/performance.md.
constexpr std::size_t kPassesPerCommit = 4;

}  // namespace

// A slow store is given more at a time, or its delay would also limit its rate.
bool ServerHost::has_gathered(std::size_t passes, Now now) const {
  const auto slowness = gate_.is_clear() ? 0 : (now.steady - commit_began_) / kQuickCommit;
  return cluster_.state().count_changes() >=
         passes * static_cast<std::size_t>(cluster_.config().shortest_pass * (1 + slowness));
}

bool ServerHost::awaits_store(Now now) const {
  return !gate_.is_clear() && has_gathered(kPassesPerCommit, now);
}

// Reports are held back early enough to leave room in the commit for one pass.
bool ServerHost::holds_reports(Now now) const { return has_gathered(kPassesPerCommit - 1, now); }

void ServerHost::take_reports(SessionId id, Reports update, Now now) {
  ++reports_since_tick_;
  std::deque<Reports>& unread = sessions_.at(id).unread;
  unread.push_back(std::move(update));
  if (unread.size() > 1) return;
  const bool must_wait = !unread_.empty() || holds_reports(now);
  probe<"a report waits for a commit">(must_wait);
  if (must_wait) {
    unread_.push_back(id);
  } else {
    read_reports(id, now);
  }
}

// Returns false once the session has no unread reports.
bool ServerHost::read_next_reports(SessionId id, Now now) {
  Session* session = lookup(sessions_, id);
  if (session == nullptr || session->unread.empty()) return false;
  const Reports update = std::move(session->unread.front());
  session->unread.pop_front();
  if (parked_.contains(session->node)) note_parked(session->node, update);
  if (!withholds(session->node))
    cluster::node_reported(cluster_, session->node, update.reports, now.wall);
  return !session->unread.empty();
}

void ServerHost::read_reports(SessionId id, Now now) {
  while (read_next_reports(id, now)) {
  }
}

void ServerHost::work_on(Now now) {
  constexpr int kMostReportsPerTick = 64;
  constexpr Duration kLongestPause = 100ms;
  // Reports that change nothing fill no commit, and still take time.
  constexpr std::size_t kMostReadPerTick = 5000;
  for (std::size_t read = 0; !unread_.empty() && !holds_reports(now) && read < kMostReadPerTick;) {
    const SessionId id = unread_.front();
    unread_.pop_front();
    const Session* session = lookup(sessions_, id);
    if (session != nullptr && !session->unread.empty())
      read += session->unread.front().reports.size();
    if (read_next_reports(id, now)) unread_.push_back(id);
  }
  const bool has_time = std::exchange(reports_since_tick_, 0) < kMostReportsPerTick &&
                        unread_.empty() && !has_gathered(kPassesPerCommit, now);
  const bool with_large = has_time || now.steady - large_jobs_served_ >= kLongestPause;
  if (cluster_.wake_at() > now.wall || awaits_store(now)) return;
  probe<"large jobs are paused">(!with_large);
  if (with_large) large_jobs_served_ = now.steady;
  const auto silent_for = [&](Duration span) {
    return nodes_.silent_since(std::max(now.steady - span, attentive_since_ + 1ns));
  };
  cluster_.advance(now.wall, silent_for, with_large);
}

}  // namespace drover::protocol
