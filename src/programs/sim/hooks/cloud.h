#pragma once

#include "programs/sim/hooks/hook_agent.h"
#include "programs/sim/hooks/instance.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {

// A pretend Auto Scaling group, its queue and the cluster of its nodes, around real handlers.
class Cloud {
 public:
  enum class Api : std::uint8_t { kUp, kRefusing, kHung };

  Cloud(Stage& stage, Witness& witness) : stage_(stage), witness_(witness) {}

  hooks::Settings settings;
  hooks::Terms terms{1800s};
  Duration latency{};
  Duration deregistration_delay = 30s;
  Instant throttled_until{};
  Instant keys_refused_until{};  // Until then, the load balancers refuse the handler's keys.
  bool refuses_deregistration = false;
  std::map<std::string, Instance, std::less<>> instances;
  std::map<std::string, HookAgent, std::less<>> agents;

  // aws.cpp
  void terminate(const std::string& id, int messages);
  void interrupt(const std::string& id);
  void send(const hooks::Notice& notice);
  [[nodiscard]] bool is_throttled() const { return stage_.now() < throttled_until; }
  [[nodiscard]] std::vector<hooks::Notice> waiting();
  [[nodiscard]] Duration delay_of(const hooks::Call& call) const;
  Result<hooks::Reply> answer(const hooks::Call& call, const HookAgent& asker);

  // nodes.cpp
  void set_api(Api api);
  [[nodiscard]] bool is_api_up() const { return api_ == Api::kUp; }
  [[nodiscard]] std::vector<hooks::Notice> marks() const;

  // checks.cpp
  void note_lost_store();
  void check_reasons();
  // What is left of terminations that should by now be forgotten.
  [[nodiscard]] std::optional<Violation> leftover() const;

 private:
  // aws.cpp
  void watch_hook(const std::string& id);
  void end(const std::string& id, std::string_view how);
  void pool(const std::string& id);
  Result<hooks::Reply> answer_for_aws(const hooks::Call& call, const HookAgent& asker);
  Result<hooks::Reply> deregister(Instance& instance);

  // nodes.cpp
  void patch_node(const std::string& id, const hooks::NodeRequest& request);
  hooks::NodeStatus request(const std::string& id, const hooks::NodeRequest& request);
  Result<hooks::Reply> remove_node(const std::string& id);
  [[nodiscard]] Duration uptime() const;  // The total time for which the API has been up.

  // checks.cpp
  void require(bool holds, Guarantee guarantee, const std::string& id, std::string_view what);
  [[nodiscard]] bool was_served_since(Instant moment) const;
  [[nodiscard]] bool may_have_released(const Instance& instance) const;
  [[nodiscard]] bool has_used_its_attempts(const Instance& instance) const;
  void check_deletion(const hooks::Notice& notice, const HookAgent& agent);
  void check_completion(const std::string& id, bool abandons, const hooks::Call& call,
                        const HookAgent& asker);
  void check_override(const std::string& id, const Instance::Pod& pod);
  void check_lapse(const std::string& id);
  void check_deadline(const std::string& id);

  Stage& stage_;
  Witness& witness_;
  Api api_ = Api::kUp;
  Instant api_changed_at_ = Timeline::kBeginning;
  Duration past_uptime_{};
};

}  // namespace drover::sim
