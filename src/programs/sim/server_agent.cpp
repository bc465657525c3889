#include "programs/sim/server_agent.h"

#include "base/check.h"
#include "base/probe.h"
#include "core/cluster/restores/comparison.h"
#include "programs/sim/servers.h"

namespace drover::sim {

ServerAgent::ServerAgent(Stage& stage, std::string name, Servers& servers, Network& network,
                         Observer& observer)
    : AgentProcess(stage, std::move(name)),
      config(servers.config),
      disk(*this, {[this](const durable::Batch& batch) {
                     if (servers_.quorum) servers_.quorum->journal.push_back(batch);
                     observer_.server_stored(committing_.first, committing_.second);
                   },
                   [this](const durable::Batch&) { step_down(); },
                   [this] { return !servers_.quorum || holds_lease(); }}),
      servers_(servers),
      network_(network),
      observer_(observer) {}

bool ServerAgent::is_current() const { return &servers_.current() == this; }

// Whether etcd would say that this server holds the lease.
bool ServerAgent::holds_lease() const {
  const Quorum& quorum = *servers_.quorum;
  return quorum.answers(name()) && quorum.term == term_ && stage().now() < quorum.expires_at;
}

Instant ServerAgent::last_trouble() const {
  return servers_.quorum && (host_ == nullptr || !holds_lease()) ? stage().now()
                                                                 : AgentProcess::last_trouble();
}

void ServerAgent::on_start() {
  if (servers_.quorum) {
    pulse();
  } else {
    take_lead(protocol::decode_cluster(disk.rows()).value());
  }
}

// The server may be frozen between a request to the quorum and its answer.
void ServerAgent::pulse() {
  after(500ms, [this] { pulse(); });
  Quorum& quorum = *servers_.quorum;
  const Instant asked_at = stage().now();
  if (tenure_ && !leads()) step_down();
  if (!quorum.answers(name())) {
    note_trouble();
  } else if (tenure_ && holds_lease()) {
    quorum.expires_at = asked_at + Quorum::kTtl;
    after(disk.latency, [this, asked_at] {
      if (tenure_) tenure_->renew(asked_at);
    });
  } else if (!tenure_ && asked_at >= quorum.expires_at) {
    term_ = ++quorum.term;
    quorum.expires_at = asked_at + Quorum::kTtl;
    tenure_.emplace(asked_at, Quorum::kTtl);
    after(disk.latency, [this] {
      if (!tenure_ || !leads()) return;
      probe<"a follower takes over">(followed_ > 0);
      catch_up();
      stage().say("{} leads", name());
      take_lead(std::exchange(replica_, {}).take_state());
    });
  } else if (!tenure_) {
    catch_up();
  }
}

void ServerAgent::catch_up() {
  const std::vector<durable::Batch>& journal = servers_.quorum->journal;
  durable::Update update{.is_whole = followed_ == 0};
  for (; followed_ < journal.size(); ++followed_) update.add({false, journal[followed_]});
  replica_.apply(protocol::decode_cluster(update).value());
}

void ServerAgent::take_lead(cluster::State state) {
  note_trouble();
  servers_.make_current(*this);
  Shell& shell = *this;
  host_ = std::make_unique<protocol::ServerHost>(std::move(state), config, stage().random.next(),
                                                 disk.gate(), shell);
  if (servers_.quorum) host_->introduce(servers_.addresses(), "");
  observer_.server_loaded(host_->cluster());
}

void ServerAgent::on_crash() {
  disk.crash();
  drop_connections();
}

void ServerAgent::on_thaw(Duration frozen_for) {
  if (is_current()) observer_.server_thawed(frozen_for);
}

void ServerAgent::step_down() {
  if (host_ != nullptr) host_->abandon();
  disk.gate().abandon();
  if (servers_.quorum) {
    disk.crash();  // A commit may be on its way.
    stage().say("{} steps down", name());
    if (holds_lease()) servers_.quorum->expires_at = stage().now();
  } else {
    after(1s, [this] { on_start(); });
  }
  drop_connections();
}

void ServerAgent::drop_connections() {
  host_.reset();
  tenure_.reset();
  followed_ = 0;
  for (const auto& [id, link] : std::exchange(links_, {})) network_.close(link, *link.node);
}

void ServerAgent::ring() {
  if (host_ == nullptr) return;
  host_->tick();
  if (is_current()) observer_.server_stepped(host_->cluster());
}

void ServerAgent::request(Request request) {
  if (host_ == nullptr) stage().say("refused: no server");
  run([this, request = std::move(request)] {
    if (host_ == nullptr) return;
    if (const Status status = request(*host_, wall_time()); !status)
      stage().say("refused: {}", status.error().message);
    host_->when_durable([this, index = host_->cluster().state().counters().index](bool durable) {
      if (!durable) return;
      observer_.server_spoke(name(), is_current());
      observer_.server_acknowledged(index);
    });
  });
}

Status ServerAgent::restore_snapshot() {
  if (servers_.quorum) return invalid("only a lone server is restored");
  if (snapshot_.empty()) {
    stage().say("refused: no snapshot");
    return {};
  }
  crash();
  const cluster::State outgoing = protocol::decode_cluster(disk.rows()).value();
  const cluster::State saved = protocol::decode_cluster(snapshot_).value();
  cluster::State restored(cluster::counters_after_restore(saved.counters(), outgoing.counters()),
                          saved.records());
  cluster::mark_restored(
      restored, {.era = Uuid::generate(stage().random), .earlier_eras = cluster::eras_of(outgoing)},
      wall_time());
  cluster::compare_with_outgoing(restored, outgoing, nullptr);
  disk.replace(protocol::encode_whole(restored.counters(), restored.records()));
  observer_.server_restored(restored);
  start();
  return {};
}

void ServerAgent::store(const cluster::Counters& counters, cluster::Changes changes) {
  CHECK(disk.gate().is_clear());
  if (is_current()) {
    observer_.server_stepped(host_->cluster());
    observer_.server_decided(changes);
  }
  durable::Batch batch = protocol::encode_changes(counters, changes);
  committing_ = {counters, std::move(changes)};
  disk.write(std::move(batch));
}

void ServerAgent::opened(const Link& link) {
  if (host_ == nullptr) return;
  links_[link.id] = link;
  host_->opened(link.id, protocol::ServerHost::Proof::kNone);
}

bool ServerAgent::received(const Link& link, std::string_view bytes, bool is_repeat) {
  if (servers_.quorum && host_ == nullptr)
    network_.send(
        link, *link.node,
        protocol::LineToNode().seal(protocol::Refusal{"it does not lead", servers_.addresses()}));
  if (!links_.contains(link.id)) return false;
  host_->received(link.id, bytes);
  if (links_.contains(link.id) && !is_repeat && is_current())
    observer_.server_heard(link.node->name());
  return true;
}

void ServerAgent::closed(const Link& link) {
  if (links_.erase(link.id) > 0) host_->closed(link.id);
}

void ServerAgent::send(SessionId session, std::string bytes) {
  const Link& link = links_.at(session);
  observer_.server_spoke(name(), is_current());
  observer_.message_sent(bytes.size());
  network_.send(link, *link.node, std::move(bytes));
}

void ServerAgent::hang_up(SessionId session, const std::string& why) {
  const Link link = links_.extract(session).mapped();
  stage().whisper("server drops {}: {}", link.node->name(), why);
  network_.close(link, *link.node);
}

}  // namespace drover::sim
