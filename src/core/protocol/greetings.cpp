// How a connection to the leader begins.
#include <algorithm>
#include <iterator>
#include <utility>

#include "base/digest.h"
#include "base/overloaded.h"
#include "base/probe.h"
#include "core/cluster/nodes/terminations.h"
#include "core/cluster/restores/hold.h"
#include "core/protocol/server_host.h"

namespace drover::protocol {

namespace {

constexpr std::size_t kMaxHelloSize = 2048UL << 20U;
constexpr std::size_t kHistoryAtOnce = 1000;

// Servers are upgraded first, so they know every version that a node may speak.
Status check_version(int version) {
  if (version >= 1 && version <= kProtocolVersion) return {};
  return invalid("it speaks protocol version {}, and the server only up to {}", version,
                 kProtocolVersion);
}

}  // namespace

Status ServerHost::greet(SessionId id, const FollowerHello& liaison, Now now) {
  Session& session = sessions_.at(id);
  TRY(check_version(liaison.version));
  if (pass_.empty() || digest("SHA256", liaison.pass) != digest("SHA256", pass_) ||
      session.proof == Proof::kNode)
    return invalid("it is no server of this cluster");
  session.is_server = true;
  strangers_.drop(id);
  followers_.renew(id, now.steady);
  send(id, Heartbeat{});
  return {};
}

Status ServerHost::admits(const Hello& hello, const cluster::NodeCredentials& credentials,
                          Now now) const {
  TRY(check_version(hello.version));
  TRY(cluster::check_admission(cluster_, hello.node, credentials, now.wall));
  const std::optional<SessionId> rival = session_of(hello.node.id);
  if (rival && sessions_.at(*rival).instance != hello.instance &&
      nodes_.last_heard(hello.node.id) > now.steady - cluster_.config().min_heartbeat_ttl) {
    return invalid("another agent is connected as node {}; was its data folder copied?",
                   hello.node.id.text());
  }
  // silence: a new, empty store does not know the node's work, which is no reason to stop that
  // work.
  const bool is_busy = !std::ranges::all_of(
      hello.reports, [](const model::Report& report) { return report.outcome.has_value(); });
  if (is_busy && hello.cluster != cluster_.state().counters().cluster) {
    return invalid(
        "the node runs work of another cluster. Restore a snapshot of that; or, to stop that "
        "work and join, delete client/state.db from the node's and restart its agent");
  }
  return {};
}

cluster::NodeCredentials ServerHost::credentials_of(SessionId id, const Hello& hello) const {
  return {digest("SHA256", hello.secret), digest("SHA256", hello.join_token),
          sessions_.at(id).proof != Proof::kNone};
}

Status ServerHost::admit_or_refuse(SessionId id, const Hello& hello, Now now) {
  Status admitted = admits(hello, credentials_of(id, hello), now);
  if (admitted) return {};
  shell_.refused(id, hello.node, admitted.error());
  refuse(id, admitted.error().message);
  return admitted;
}

// A Hello is checked at its first piece, so that a refused one costs no memory for the rest.
Status ServerHost::begin_hello(SessionId id, Hello& hello, Now now) {
  if (!hello.has_more_pieces) return greet(id, hello, now);
  TRY(admit_or_refuse(id, hello, now));
  probe<"a Hello comes in pieces">();
  // The old agent's session is closed now, or that agent would seem alive while the pieces arrive.
  if (const auto stale = session_of(hello.node.id);
      stale && sessions_.at(*stale).instance != hello.instance)
    hang_up(*stale, "its node has connected again");
  if (nodes_.last_heard(hello.node.id)) nodes_.renew(hello.node.id, now.steady);
  sessions_.at(id).partial_hello = std::make_unique<Hello>(std::move(hello));
  send(id, NextPiece{});
  return {};
}

Status ServerHost::continue_hello(SessionId id, NodeMessage& message, Now now) {
  Session& session = sessions_.at(id);
  Hello& hello = *session.partial_hello;
  if (session.hello_size > kMaxHelloSize) {
    const std::string why =
        fmt::format("its Hello exceeds the limit of {} MiB", kMaxHelloSize >> 20U);
    refuse(id, why);
    return invalid("{}", why);
  }
  // silence: a node that takes long to tell all that it has is being heard from.
  if (nodes_.last_heard(hello.node.id)) nodes_.renew(hello.node.id, now.steady);
  return match(
      message,
      [&](Reports& piece) -> Status {
        std::ranges::move(piece.reports, std::back_inserter(hello.reports));
        if (!piece.has_more_pieces)
          return greet(id, *std::exchange(session.partial_hello, nullptr), now);
        strangers_.renew(id, now.steady);
        send(id, NextPiece{});
        return {};
      },
      [&](NodeChanged& update) {
        update.node.id = hello.node.id;
        hello.node = std::move(update.node);
        hello.termination = std::move(update.termination);
        return Status();
      },
      [&](const Heartbeat&) {
        send(id, Heartbeat{});
        return Status();
      },
      [](const auto&) -> Status { return invalid("its Hello has not ended"); });
}

// Removes and returns the reports of ends that no decision depends on, if there are too many to
// apply at once.
std::vector<model::Report> ServerHost::take_history(std::vector<model::Report>& reports) const {
  if (reports.size() <= kHistoryAtOnce) return {};
  std::vector<model::Report> history;
  std::vector<model::Report> rest;
  for (model::Report& report : reports) {
    const cluster::Ref<model::Alloc> known = cluster_.state().alloc(report.id);
    const bool is_settled =
        report.outcome && (known == nullptr || known->ended_as(*report.outcome));
    (is_settled ? history : rest).push_back(std::move(report));
  }
  reports = std::move(rest);
  return history;
}

Status ServerHost::greet(SessionId id, Hello& hello, Now now) {
  const Uuid node = hello.node.id;
  // silence: an overtaken Hello is refused, since it may omit work that the node has started since.
  if (const SessionId* latest = lookup(last_greeted_, node); latest != nullptr && id < *latest) {
    probe<"a Hello is overtaken by its node's next">();
    return invalid("its node has connected again");
  }
  TRY(admit_or_refuse(id, hello, now));
  notice_lost_history(hello, now);
  last_greeted_[node] = id;
  probe<"a node connects again over its own stale connection">(session_of_.contains(node));
  if (const auto stale = session_of(node)) hang_up(*stale, "its node has connected again");
  strangers_.drop(id);
  if (!strangers_.oldest()) last_greeted_.clear();
  nodes_.renew(node, now.steady);
  session_of_[node] = id;
  Session& session = sessions_.at(id);
  session.node = node;
  session.instance = hello.instance;
  session.takes_pieces = hello.takes_pieces;
  std::vector<model::Report> history = take_history(hello.reports);
  NodeHello accepted{{}, credentials_of(id, hello), std::move(hello.reports)};
  accepted.node = std::move(hello.node);
  if (cluster::must_wait(cluster_.state(), hello.orders_version.era, accepted.reports)) {
    parked_[node] = std::make_shared<NodeHello>(accepted);
    if (cluster_.state().is_held()) {
      cluster::node_connected(cluster_, std::move(accepted), now.wall);
    } else {
      cluster::withhold_node(cluster_, node, now.wall);
    }
    welcome(id, hello.orders_version);
    return {};
  }
  cluster::node_connected(cluster_, std::move(accepted), now.wall);
  cluster::note_termination(cluster_, node, hello.termination, now.wall);
  welcome(id, {cluster::era_of(cluster_.state()), term_, 0});
  for (std::size_t i = 0; i < history.size(); ++i) {
    if (i % kHistoryAtOnce == 0) session.unread.emplace_back();
    session.unread.back().reports.push_back(std::move(history[i]));
  }
  if (!history.empty()) unread_.push_back(id);
  return {};
}

void ServerHost::welcome(SessionId id, const model::OrdersVersion& orders_version) {
  waiting_.emplace_back([this, id, orders_version](bool durable) {
    if (!durable) return;
    const model::ServerConfig& config = cluster_.config();
    send(id, model::Welcome{cluster_.state().counters().cluster, config.min_heartbeat_ttl,
                            config.has_acls, orders_version});
    if (!servers_.leader.empty()) send(id, servers_);
  });
}

}  // namespace drover::protocol
