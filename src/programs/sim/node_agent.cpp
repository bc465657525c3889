#include "programs/sim/node_agent.h"

#include "core/protocol/stored.h"

namespace drover::sim {

NodeAgent::NodeAgent(model::Node node, Servers& servers, Network& network, Vault& vault,
                     Observer& observer)
    : AgentProcess(servers.current().stage(), node.name),
      config{std::move(node)},
      disk(*this, {[this](const durable::Batch& batch) { observer_.node_stored(*this, batch); },
                   [this](durable::Batch batch) { commit_failed(std::move(batch)); }}),
      machine(stage(), {[this](const Process& process, Machine::Happening what) {
                          observer_.process_did(*this, process, what);
                        },
                        [this](node::RunId id, const node::RunEvent& event) {
                          after(0s, [this, id, event] { hear(id, event); });
                        },
                        [this](Uuid alloc) { observer_.files_deleted(*this, alloc); },
                        [this](Uuid alloc, node::SetupStage changed, bool is_made) {
                          observer_.stage_changes(*this, alloc, changed, is_made);
                        }}),
      servers_(servers),
      network_(network),
      vault_(vault),
      observer_(observer) {
  config.boot = "0";
}

void NodeAgent::on_start() {
  Shell& shell = *this;
  host_ = std::make_unique<protocol::NodeHost>(
      protocol::NodeHost::Config{config, "secret of " + name(), servers_.names(), "",
                                 servers_.config.piece_size},
      protocol::decode_node(disk.rows()).value().records, stage().random.next(), disk.gate(),
      shell);
  services_ = std::make_unique<TaskServices>(*this, *host_, machine, servers_, vault_);
  clear_ownerless();
  host_->start();
  if (notices_given_ > 0) poll_notices();
}

// Removes the runs and folders that a crash between a commit and its clean-up has left.
void NodeAgent::clear_ownerless() {
  std::vector<node::Effect> chores;
  for (const auto& [id, process] : machine.runs()) {
    if (!host_->runner().knows(id)) chores.emplace_back(node::ReleaseRun{id});
  }
  for (const auto& [alloc, files] : machine.folders()) {
    if (host_->runner().find(alloc) == nullptr)
      chores.emplace_back(node::TearDown{alloc, node::all_stages_to_undo()});
  }
  for (const node::Effect& chore : chores) machine.carry_out(chore);
}

void NodeAgent::on_crash() {
  disk.crash();
  services_.reset();
  host_.reset();
  if (link_.id != 0 && has_power_) network_.close(link_, *link_.server);
  link_ = {};
}

void NodeAgent::power_off() {
  has_power_ = false;
  notice_.reset();
  crash();
  machine.kill_shims("", "machine");
  machine.lose_networks();
  config.boot += "+";
}

// As in a real client, the steady clock carries over a reboot by the wall clock.
void NodeAgent::power_on() {
  has_power_ = true;
  machine.steady_offset = wall_time() - stage().now();
}

void NodeAgent::hear(node::RunId id, const node::RunEvent& event) {
  if (host_ != nullptr) host_->hear(id, event);
}

void NodeAgent::store(const node::Runner::Output& output) {
  disk.write(protocol::encode_changes(protocol::BootClock{}, output));
}

void NodeAgent::commit_failed(durable::Batch batch) {
  note_hold_up();
  host_->store_failed({Error::Code::kUnavailable, "the disk is full"});
  disk.gate().retry(std::move(batch));
  after(1s, [this] { disk.commit_next(); });
}

void NodeAgent::carry_out(const node::Effect& effect) {
  services_->carry_out(effect);
  if (const auto* adoption = std::get_if<node::AdoptRun>(&effect))
    hear(adoption->id, machine.fate_of(adoption->id));
}

void NodeAgent::send(std::string bytes) {
  observer_.message_sent(bytes.size());
  network_.send(link_, *link_.server, std::move(bytes));
}

void NodeAgent::hang_up(const std::string& why) {
  stage().whisper("{} drops the server: {}", name(), why);
  network_.close(link_, *link_.server);
  link_ = {};
}

bool NodeAgent::received(const Link& link, std::string_view bytes, bool) {
  if (link.id != link_.id) return false;
  host_->received(bytes);
  return true;
}

void NodeAgent::closed(const Link& link) {
  if (link.id == link_.id) host_->disconnect("the other end closed it");
}

}  // namespace drover::sim
