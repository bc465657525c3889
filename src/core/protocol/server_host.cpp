#include "core/protocol/server_host.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/probe.h"
#include "core/cluster/nodes/terminations.h"
#include "core/protocol/pieces.h"

namespace drover::protocol {
namespace {

constexpr Duration kHelloLimit = 30s;
// The cluster's deadlines are on the wall clock, which may be set at any time.
constexpr Duration kLongestSleep = 1s;

}  // namespace

ServerHost::ServerHost(cluster::State state, const model::ServerConfig& config, std::uint64_t seed,
                       durable::Gate& gate, Shell& shell)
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

void ServerHost::when_durable(durable::Gate::Release release) {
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
  for (const durable::Gate::Release& release : std::exchange(waiting_, {})) release(false);
}

Status ServerHost::purge_node(Uuid node) {
  if (const auto session = session_of(node)) read_reports(*session, shell_.now());
  TRY(cluster::purge_node(cluster_, node, shell_.now().wall));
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
  if (session_of_.erase(node) > 0) cluster::node_disconnected(cluster_, node);
}

void ServerHost::hang_up(SessionId id, const std::string& why) {
  closed(id);
  shell_.hang_up(id, why);
}

void ServerHost::send(SessionId id, ServerMessage message) {
  Session* session = lookup(sessions_, id);
  probe<"a deposed leader keeps a message back">(!shell_.leads());
  if (session == nullptr || !shell_.leads()) return;
  std::string bytes = session->line.seal(std::move(message));
  if (bytes.size() > kMaxServerMessageSize) {
    const std::string why =
        fmt::format("a message exceeds the limit of {} MiB", kMaxServerMessageSize >> 20U);
    shell_.held_back(id, why);
    session->line.take_back();
    bytes = session->line.seal(Refusal{why});
  }
  shell_.send(id, std::move(bytes));
}

void ServerHost::send_orders(SessionId id, model::Orders orders) {
  Session* session = lookup(sessions_, id);
  if (session == nullptr || !session->takes_pieces) {
    send(id, std::move(orders));
    return;
  }
  session->unsent.push_back(std::move(orders));
  if (session->unsent.size() == 1) send_next_piece(id);
}

void ServerHost::send_next_piece(SessionId id) {
  for (std::deque<model::Orders>& unsent = sessions_.at(id).unsent; !unsent.empty();
       unsent.pop_front()) {
    model::Orders piece = take_piece(unsent.front(), cluster_.config().piece_size);
    const bool has_more = piece.has_more_pieces;
    send(id, std::move(piece));
    if (has_more) return;
  }
}

void ServerHost::received(SessionId id, std::string_view bytes) {
  const Now now = shell_.now();
  if (Session& session = sessions_.at(id); !session.node) session.hello_size += bytes.size();
  const Status status =
      sessions_.at(id).line.open(bytes).and_then([&](std::optional<NodeMessage> message) {
        return message ? handle(id, *message, now) : Status();
      });
  if (!status) hang_up(id, status.error().message);
  shell_.tick_within(until_next_tick(now));
}

Status ServerHost::handle(SessionId id, NodeMessage& message, Now now) {
  const Session& session = sessions_.at(id);
  if (session.partial_hello != nullptr) return continue_hello(id, message, now);
  const Uuid node = session.node;
  const bool is_greeting =
      std::holds_alternative<Hello>(message) || std::holds_alternative<FollowerHello>(message);
  if (is_greeting == (node || session.is_server))
    return invalid("a connection begins with one Hello");
  if (node) nodes_.renew(node, now.steady);
  if (session.is_server) followers_.renew(id, now.steady);
  return match(
      message, [&](Hello& hello) { return begin_hello(id, hello, now); },
      [&](FollowerHello& liaison) { return greet(id, liaison, now); },
      [&](Reports& update) -> Status {
        if (!node) return invalid("a server has nothing to report");
        take_reports(id, std::move(update), now);
        return {};
      },
      [&](NodeChanged& update) -> Status {
        if (!node) return invalid("a server has nothing to report");
        update.node.id = node;  // A node may describe only itself.
        read_reports(id, now);
        if (parked_.contains(node)) return {};
        TRY(cluster::node_changed(cluster_, std::move(update.node), now.wall));
        cluster::note_termination(cluster_, node, std::move(update.termination), now.wall);
        return {};
      },
      [&](const NextPiece&) {
        send_next_piece(id);
        return Status();
      },
      [&](const Heartbeat&) {
        send(id, Heartbeat{});
        return Status();
      },
      [&](const Relayed& part) { return shell_.relayed(id, part.bytes); });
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
  // A whole zone is marked down over many ticks, so that live nodes are heard in between.
  constexpr std::size_t kMostAllocsPerTick = 2000;
  for (std::size_t allocs = 0; allocs < kMostAllocsPerTick;) {
    const std::optional<Uuid> node = nodes_.take_silent_since(now.steady - config.patience());
    if (!node) break;
    if (const auto id = session_of(*node)) hang_up(*id, "its node has gone silent");
    const std::size_t before = cluster_.state().count_changes();
    cluster::node_down(cluster_, *node, now.wall);
    allocs += cluster_.state().count_changes() - before;
  }
}

void ServerHost::tick() {
  const Now now = shell_.now();
  const Duration offset = now.wall - now.steady;
  if (std::chrono::abs(offset - std::exchange(wall_offset_, offset)) > kLongestSleep)
    cluster_.clock_was_set(now.wall);
  judge_silence(now);
  if (cluster_.state().is_held()) judge_hold(now);
  work_on(now);
  // While a commit runs, changes gather in the core, where a record that changes twice costs once.
  if (gate_.is_clear()) flush();
  shell_.tick_within(until_next_tick(now));
}

void ServerHost::flush() {
  std::vector<durable::Gate::Release> waiting = std::exchange(waiting_, {});
  cluster::Output output = cluster_.take_output();
  if (!output.changes.empty()) {
    commit_began_ = shell_.now().steady;
    shell_.store(output.counters, std::move(output.changes));
    gate_.hold([&shell = shell_](bool durable) {
      if (durable) shell.tick_within(0s);
    });
  }
  for (durable::Gate::Release& release : waiting) gate_.hold(std::move(release));
  for (auto& [node, due] : output.orders) {
    gate_.hold([this, id = session_of_.at(node), orders = std::move(due)](bool durable) mutable {
      if (durable) send_orders(id, std::move(orders));
    });
  }
}

Duration ServerHost::until_next_tick(Now now) const {
  if (gate_.is_clear() && (cluster_.has_output() || !waiting_.empty() || !unread_.empty()))
    return 0s;
  Duration delay = std::clamp(cluster_.wake_at(), now.wall, now.wall + kLongestSleep) - now.wall;
  // A commit's end causes a tick, but a slow commit allows more changes before that.
  if (awaits_store(now)) delay = std::max(delay, kQuickCommit);
  if (!unread_.empty()) delay = holds_reports(now) ? kQuickCommit : Duration{};
  if (const std::optional<Instant> oldest = nodes_.oldest()) {
    delay = std::clamp(down_at(*oldest) - now.steady, Duration{}, delay);
  }
  return delay;
}

}  // namespace drover::protocol
