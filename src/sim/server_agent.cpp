#include "sim/server_agent.h"

#include "base/check.h"
#include "protocol/stored.h"

namespace drover::sim {

ServerAgent::ServerAgent(Stage& stage, Network& network, Observer& observer)
    : Party(stage, "server"),
      disk(*this, {[this](const protocol::Batch&) {
                     observer_.server_stored(committing_.first, committing_.second);
                   },
                   [this](const protocol::Batch&) { step_down(); }}),
      network_(network),
      observer_(observer) {}

void ServerAgent::on_start() {
  note_trouble();
  Shell& shell = *this;
  host_ = std::make_unique<protocol::ServerHost>(protocol::decode_cluster(disk.rows()).value(),
                                                 config, stage().random.next(), disk.gate(), shell);
  observer_.server_loaded(host_->cluster());
}

void ServerAgent::on_crash() {
  disk.crash();
  drop_connections();
}

void ServerAgent::step_down() {
  host_->abandon();
  disk.gate().abandon();
  drop_connections();
  after(1s, [this] { on_start(); });
}

void ServerAgent::drop_connections() {
  host_.reset();
  for (const auto& [id, link] : std::exchange(links_, {})) network_.close(link, *link.node);
}

void ServerAgent::ring() {
  if (host_ == nullptr) return;
  host_->tick();
  observer_.server_stepped(host_->cluster());
}

void ServerAgent::request(Request request) {
  if (host_ == nullptr) stage().say("refused: no server");
  run([this, request = std::move(request)] {
    if (host_ == nullptr) return;
    if (const Status status = request(*host_, wall_time()); !status)
      stage().say("refused: {}", status.error().message);
    host_->when_durable([this, index = host_->cluster().state().counters().index](bool durable) {
      if (durable) observer_.server_acknowledged(index);
    });
  });
}

void ServerAgent::store(const cluster::Counters& counters, const cluster::Changes& changes) {
  CHECK(disk.gate().is_clear());
  observer_.server_stepped(host_->cluster());
  observer_.server_decided(changes);
  committing_ = {counters, changes};
  disk.write(protocol::encode_changes(counters, changes));
}

void ServerAgent::opened(const Link& link) {
  if (host_ == nullptr) return;
  links_[link.id] = link;
  host_->opened(link.id);
}

bool ServerAgent::received(const Link& link, std::string_view bytes, bool is_repeat) {
  if (!links_.contains(link.id)) return false;
  host_->received(link.id, bytes);
  if (links_.contains(link.id) && !is_repeat) observer_.server_heard(link.node->name());
  return true;
}

void ServerAgent::closed(const Link& link) {
  if (links_.erase(link.id) > 0) host_->closed(link.id);
}

void ServerAgent::send(SessionId session, std::string bytes) {
  const Link& link = links_.at(session);
  network_.send(link, *link.node, std::move(bytes));
}

void ServerAgent::hang_up(SessionId session, const std::string& why) {
  const Link link = links_.extract(session).mapped();
  stage().whisper("server drops {}: {}", link.node->name(), why);
  network_.close(link, *link.node);
}

}  // namespace drover::sim
