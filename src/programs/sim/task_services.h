#pragma once

#include "core/protocol/node_host.h"
#include "programs/sim/agent_process.h"
#include "programs/sim/machine.h"
#include "programs/sim/servers.h"
#include "programs/sim/vault.h"

namespace drover::sim {

// What an agent does for its tasks besides running their shims: disks, downloads, templates and
// checks. As in a real client, all of it ends when the agent stops.
class TaskServices {
 public:
  TaskServices(AgentProcess& agent, protocol::NodeHost& host, Machine& machine,
               const Servers& servers, Vault& vault)
      : agent_(agent), host_(host), machine_(machine), servers_(servers), vault_(vault) {}

  // Carries out the effects that belong to the agent, and passes the others to the machine.
  void carry_out(const node::Effect& effect);

 private:
  void set_up(const node::SetUp& order);
  void download(const node::StartRun& order);
  void try_to_start(const node::StartRun& order);
  void call_off(node::RunId id);
  Result<bool> ready(const node::StartRun& order);
  void ask_identity(const node::AskIdentity& call);
  void call_vault(const node::CallVault& call);
  void render(const node::Render& order);
  void run_checks(const node::RunChecks& order);
  void try_check(const node::CheckId& id, Duration delay, Duration interval);

  AgentProcess& agent_;
  protocol::NodeHost& host_;
  Machine& machine_;
  const Servers& servers_;
  Vault& vault_;
  std::shared_ptr<bool> is_alive_ = std::make_shared<bool>();
  std::map<node::Holder, std::shared_ptr<const node::Answers>> credentials_;
  std::shared_ptr<const node::Answers> answers_ = std::make_shared<const node::Answers>();
  std::map<Uuid, int> copying_;  // With the number of the attempt.
  int copies_ = 0;
  std::set<Uuid> failed_copies_;
  std::set<node::RunId> downloading_;
  std::map<node::RunId, node::LimitRun> limits_;  // Limits for runs that have no shim yet.
  std::map<node::RunId, node::StartRun> awaiting_answers_;
  std::set<node::CheckId> checks_;
};

}  // namespace drover::sim
