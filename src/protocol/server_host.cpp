#include "protocol/server_host.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/overloaded.h"
#include "base/probe.h"

namespace drover::protocol {
namespace {

constexpr Duration kHelloLimit = 30s;
// The cluster's deadlines are on the wall clock, which may be set at any time.
constexpr Duration kLongestSleep = 1s;

// Servers are upgraded first, so they know every version that a node may speak.
Status check_version(int version) {
  if (version >= 1 && version <= kProtocolVersion) return {};
  return invalid("it speaks protocol version {}, and the server only up to {}", version,
                 kProtocolVersion);
}

}  // namespace

ServerHost::ServerHost(cluster::State state, const model::ServerConfig& config, std::uint64_t seed,
                       Gate& gate, Shell& shell)
    : gate_(gate),
      shell_(shell),
      cluster_(std::move(state), config, seed, shell.now().wall),
      term_(seed),
      loaded_index_(cluster_.state().counters().index),
      last_tick_(shell.now().steady),
      attentive_since_(last_tick_),
      wall_offset_(shell.now().wall - last_tick_) {
  cluster_.state().scan_nodes({}, [&](const cluster::Ref<cluster::NodeRecord>& record) {
    if (!record->down_since && !record->purged) nodes_.renew(record->node.id, last_tick_);
    return true;
  });
  shell_.tick_within(0s);
}

void ServerHost::when_durable(Gate::Release release) {
  release = [&shell = shell_, inner = std::move(release)](bool durable) {
    inner(durable && shell.leads());
  };
  if (cluster_.has_output() || !waiting_.empty()) {
    waiting_.push_back(std::move(release));
  } else {
    gate_.hold(std::move(release));
  }
  shell_.tick_within(until_next_tick(shell_.now()));
}

cluster::Explainer ServerHost::explainer() const {
  const Now now = shell_.now();
  return {cluster_, now.wall, [this, now](Uuid node) -> std::optional<Instant> {
            const std::optional<Instant> heard = nodes_.last_heard(node);
            return heard ? std::optional(now.wall_at(down_at(*heard))) : std::nullopt;
          }};
}

Instant ServerHost::down_at(Instant last_heard) const {
  return std::max(last_heard, attentive_since_) + cluster_.config().patience();
}

void ServerHost::abandon() {
  for (const Gate::Release& release : std::exchange(waiting_, {})) release(false);
}

Status ServerHost::purge_node(Uuid node) {
  if (const auto session = session_of(node)) read_reports(*session, shell_.now());
  TRY(cluster_.purge_node(node, shell_.now().wall));
  nodes_.drop(node);
  if (const auto session = session_of(node)) hang_up(*session, "its node was purged");
  return {};
}

std::optional<ServerHost::SessionId> ServerHost::session_of(Uuid node) const {
  const SessionId* id = lookup(session_of_, node);
  return id == nullptr ? std::nullopt : std::optional(*id);
}

void ServerHost::introduce(const Servers& servers, const std::string& pass) {
  pass_ = pass;
  if (std::exchange(servers_, servers) == servers) return;
  for (const auto& [node, id] : session_of_) send(id, servers_);
}

void ServerHost::opened(SessionId id, Proof proof) {
  sessions_[id].proof = proof;
  strangers_.renew(id, shell_.now().steady);
}

void ServerHost::closed(SessionId id) {
  read_reports(id, shell_.now());
  const Uuid node = sessions_.extract(id).mapped().node;
  strangers_.drop(id);
  followers_.drop(id);
  parked_.erase(node);
  if (session_of_.erase(node) > 0) cluster_.node_disconnected(node);
}

void ServerHost::hang_up(SessionId id, const std::string& why) {
  closed(id);
  shell_.hang_up(id, why);
}

void ServerHost::send(SessionId id, ServerMessage message) {
  Session* session = lookup(sessions_, id);
  probe<"a deposed leader keeps a message back">(!shell_.leads());
  if (session != nullptr && shell_.leads()) shell_.send(id, session->line.seal(std::move(message)));
}

void ServerHost::received(SessionId id, std::string_view bytes) {
  const Now now = shell_.now();
  const Status status =
      sessions_.at(id).line.open(bytes).and_then([&](std::optional<NodeMessage> message) {
        return message ? handle(id, *message, now) : Status();
      });
  if (!status) hang_up(id, status.error().message);
  shell_.tick_within(until_next_tick(now));
}

Status ServerHost::handle(SessionId id, NodeMessage& message, Now now) {
  const Session& session = sessions_.at(id);
  const Uuid node = session.node;
  const bool is_greeting =
      std::holds_alternative<Hello>(message) || std::holds_alternative<Liaison>(message);
  if (is_greeting == (node || session.is_server))
    return invalid("a connection begins with one Hello");
  if (node) nodes_.renew(node, now.steady);
  if (session.is_server) followers_.renew(id, now.steady);
  return match(
      message, [&](Hello& hello) { return greet(id, hello, now); },
      [&](Liaison& liaison) { return greet(id, liaison, now); },
      [&](Reports& update) -> Status {
        if (!node) return invalid("a server has nothing to report");
        take_reports(id, std::move(update), now);
        return {};
      },
      [&](NodeChanged& update) -> Status {
        if (!node) return invalid("a server has nothing to report");
        update.node.id = node;  // It speaks for no other.
        read_reports(id, now);
        if (parked_.contains(node)) return {};
        return cluster_.node_changed(std::move(update.node), now.wall);
      },
      [&](const Heartbeat&) {
        send(id, Heartbeat{});
        return Status();
      },
      [&](const Relayed& part) { return shell_.relayed(id, part.bytes); });
}

Status ServerHost::greet(SessionId id, const Liaison& liaison, Now now) {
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

Status ServerHost::admits(const Hello& hello, const cluster::Cluster::Papers& papers,
                          Now now) const {
  TRY(check_version(hello.version));
  TRY(cluster_.admits(hello.node, papers, now.wall));
  const std::optional<SessionId> rival = session_of(hello.node.id);
  if (rival && sessions_.at(*rival).instance != hello.instance &&
      nodes_.last_heard(hello.node.id) > now.steady - cluster_.config().min_heartbeat_ttl) {
    return invalid("another agent is connected as node {}; was its data folder copied?",
                   hello.node.id.text());
  }
  // silence: that a new, empty store knows nothing of some work is no reason to stop it.
  const bool is_busy = !std::ranges::all_of(
      hello.reports, [](const model::Report& report) { return report.outcome.has_value(); });
  if (is_busy && hello.cluster != cluster_.state().counters().cluster) {
    return invalid(
        "the node runs work of another cluster. Restore a snapshot of that; or, to stop that "
        "work and join, delete client/state.db from the node's and restart its agent");
  }
  return {};
}

Status ServerHost::greet(SessionId id, Hello& hello, Now now) {
  const Uuid node = hello.node.id;
  // silence: what a late Hello leaves out, its node may have started since.
  if (const SessionId* latest = lookup(last_greeted_, node); latest != nullptr && id < *latest) {
    probe<"a Hello is overtaken by its node's next">();
    return invalid("its node has connected again");
  }
  cluster::Cluster::Papers papers{digest("SHA256", hello.secret),
                                  digest("SHA256", hello.join_token),
                                  sessions_.at(id).proof != Proof::kNone};
  if (Status admitted = admits(hello, papers, now); !admitted) {
    shell_.refused(id, hello.node, admitted.error());
    send(id, Refusal{admitted.error().message});
    return admitted;
  }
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
  Testimony testimony{std::move(hello.node), std::move(papers), std::move(hello.reports)};
  if (cluster_.must_wait(hello.vintage.era, testimony.reports)) {
    if (!cluster_.is_held()) cluster_.withhold_node(node, now.wall);
    parked_[node] = std::move(testimony);
    welcome(id, hello.vintage);
  } else {
    cluster_.node_connected(std::move(testimony), now.wall);
    welcome(id, {cluster_.era(), term_, 0});
  }
  return {};
}

void ServerHost::welcome(SessionId id, const model::Vintage& vintage) {
  waiting_.emplace_back([this, id, vintage](bool durable) {
    if (!durable) return;
    const model::ServerConfig& config = cluster_.config();
    send(id, model::Welcome{cluster_.state().counters().cluster, config.min_heartbeat_ttl,
                            config.has_acls, vintage});
    if (!servers_.leader.empty()) send(id, servers_);
  });
}

void ServerHost::judge_silence(Now now) {
  const model::ServerConfig& config = cluster_.config();
  // silence: a server that was not running has heard nothing, so all get a fresh grace.
  const Duration asleep = now.steady - std::exchange(last_tick_, now.steady);
  if (asleep > kLongestSleep + (config.min_heartbeat_ttl / 2)) {
    probe<"a server that was frozen gives a fresh grace">();
    attentive_since_ = now.steady;
    cluster_.give_fresh_grace(now.wall);
  }
  if (now.steady < attentive_since_ + config.patience()) return;
  while (const auto id = strangers_.take_silent_since(now.steady - kHelloLimit))
    hang_up(*id, "it has not said Hello");
  while (const auto id = followers_.take_silent_since(now.steady - kHelloLimit))
    hang_up(*id, "that server has gone silent");
  // A whole zone takes many ticks, between which the living are heard.
  constexpr std::size_t kMostAllocsPerTick = 2000;
  for (std::size_t allocs = 0; allocs < kMostAllocsPerTick;) {
    const std::optional<Uuid> node = nodes_.take_silent_since(now.steady - config.patience());
    if (!node) break;
    if (const auto id = session_of(*node)) hang_up(*id, "its node has gone silent");
    const std::size_t before = cluster_.state().count_changes();
    cluster_.node_down(*node, now.wall);
    allocs += cluster_.state().count_changes() - before;
  }
}

void ServerHost::tick() {
  const Now now = shell_.now();
  const Duration offset = now.wall - now.steady;
  if (std::chrono::abs(offset - std::exchange(wall_offset_, offset)) > kLongestSleep)
    cluster_.clock_was_set(now.wall);
  judge_silence(now);
  if (cluster_.is_held()) judge_hold(now);
  work_on(now);
  // While a commit runs, changes gather in the core, where a record that changes twice costs once.
  if (gate_.is_clear()) flush();
  shell_.tick_within(until_next_tick(now));
}

void ServerHost::flush() {
  std::vector<Gate::Release> waiting = std::exchange(waiting_, {});
  cluster::Cluster::Output output = cluster_.take_output();
  if (!output.changes.empty()) {
    commit_began_ = shell_.now().steady;
    shell_.store(output.counters, output.changes);
    gate_.hold([&shell = shell_](bool durable) {
      if (durable) shell.tick_within(0s);
    });
  }
  for (Gate::Release& release : waiting) gate_.hold(std::move(release));
  for (auto& [node, due] : output.orders) {
    gate_.hold([this, id = session_of_.at(node), orders = std::move(due)](bool durable) mutable {
      if (durable) send(id, std::move(orders));
    });
  }
}

Duration ServerHost::until_next_tick(Now now) const {
  if (gate_.is_clear() && (cluster_.has_output() || !waiting_.empty() || !unread_.empty()))
    return 0s;
  Duration delay = std::clamp(cluster_.wake_at(), now.wall, now.wall + kLongestSleep) - now.wall;
  // The commit's end brings a tick, but a slow one makes room before that.
  if (awaits_store(now)) delay = std::max(delay, kQuickCommit);
  if (!unread_.empty()) delay = holds_reports(now) ? kQuickCommit : Duration{};
  if (const std::optional<Instant> oldest = nodes_.oldest()) {
    delay = std::clamp(down_at(*oldest) - now.steady, Duration{}, delay);
  }
  return delay;
}

}  // namespace drover::protocol
