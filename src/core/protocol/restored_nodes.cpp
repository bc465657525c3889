// Nodes that may run work which is newer than the state.

#include <algorithm>

#include "core/cluster/catalog/queries.h"
#include "core/cluster/restores/hold.h"
#include "core/protocol/server_host.h"

namespace drover::protocol {

// Orders leave only once they are stored. So if another server's are newer than all that this one
// loaded, someone has put back an old data folder, or an old copy of etcd.
void ServerHost::notice_lost_history(const Hello& hello, Now now) {
  const model::OrdersVersion& heard = hello.orders_version;
  const bool is_ahead = heard.era == cluster::era_of(cluster_.state()) && heard.term != term_ &&
                        heard.index > loaded_index_;
  if (hello.cluster != cluster_.state().counters().cluster ||
      (!is_ahead && cluster::knows_era(cluster_.state(), heard.era)))
    return;
  cluster::begin_hold(cluster_, heard.era, now.wall);
  review_ = Review::kNone;
  ++reviews_begun_;
  attentive_since_ = now.steady;
  while (!session_of_.empty())
    hang_up(session_of_.begin()->second, "the store has gone back in time");
}

void ServerHost::note_parked(Uuid node, const Reports& update) {
  std::shared_ptr<NodeHello>& parked = parked_.at(node);
  parked = std::make_shared<NodeHello>(*parked);  // A review may be reading the old one.
  for (const model::Report& report : update.reports) {
    const auto known = std::ranges::find(parked->reports, report.id, &model::Report::id);
    if (known == parked->reports.end()) continue;
    known->tasks = report.tasks;
    known->waits = report.waits;
    known->outcome = report.outcome;
  }
}

std::size_t ServerHost::count_unheard() const {
  std::size_t count = 0;
  cluster_.state().scan_nodes({}, [&](const cluster::Ref<cluster::NodeRecord>& record) {
    if (!record->down_since && !record->purged && !session_of_.contains(record->node.id)) ++count;
    return true;
  });
  return count;
}

std::vector<std::shared_ptr<const ServerHost::NodeHello>> ServerHost::hellos() const {
  std::vector<std::shared_ptr<const NodeHello>> nodes;
  nodes.reserve(parked_.size());
  for (const auto& [id, hello] : parked_) nodes.push_back(hello);
  return nodes;
}

std::function<ServerHost::RestoreReport()> ServerHost::restore_report() const {
  auto nodes = hellos();
  RestoreReport counts{.nodes_waiting = nodes.size(), .nodes_unheard = count_unheard()};
  if (nodes.empty() && !cluster_.state().is_held()) return [counts] { return counts; };
  return [counts, find_impact =
                      cluster::impact_of_resuming(cluster_, std::move(nodes), shell_.now().wall)] {
    RestoreReport report = counts;
    report.impact = find_impact();
    return report;
  };
}

// A hold ends by itself only if going on would change nothing.
void ServerHost::judge_hold(Now now) {
  const bool time_is_up = now.steady >= attentive_since_ + cluster_.config().patience();
  if (review_ >= (time_is_up ? Review::kTimeIsUp : Review::kAllHaveReported)) return;
  if (!time_is_up && nodes_.size() > session_of_.size()) return;
  review_ = time_is_up ? Review::kTimeIsUp : Review::kAllHaveReported;
  cluster::set_all_reported(cluster_, true);
  shell_.work_apart(
      [this, review = ++reviews_begun_, report = restore_report(), nodes = parked_.size()] {
        return [this, review, nodes, changes_nothing = report().impact.is_empty()] {
          if (review != reviews_begun_ || !cluster_.state().is_held() || !changes_nothing) return;
          if (nodes == parked_.size()) {
            end_hold(cluster::RestoreStatus::kResumed);
          } else {
            review_ = Review::kNone;
          }
          shell_.tick_within(0s);
        };
      });
}

Status ServerHost::confirm_restore() {
  if (!cluster_.state().is_held() && parked_.empty())
    return invalid("no restore is waiting to be confirmed");
  end_hold(cluster::RestoreStatus::kConfirmed);
  return {};
}

// Hangs up on the waiting nodes, so that each reconnects with a fresh Hello.
void ServerHost::end_hold(cluster::RestoreStatus status) {
  auto nodes = hellos();
  cluster::end_hold(cluster_, status, nodes, shell_.now().wall);
  while (!parked_.empty()) hang_up(session_of_.at(parked_.begin()->first), "");
  shell_.work_apart([slow_to_free = std::move(nodes)] { return [] {}; });
}

}  // namespace drover::protocol
