#pragma once

#include "core/hooks/pods.h"

namespace drover::sim {

// A pretend instance, with its node and its hook.
struct Instance {
  struct Pod {
    hooks::Pod pod;
    Duration exits_after{};  // How long after its signal the pod exits.
    Instant blocked_until{};
    Instant landed_at{};
    Duration first_grace{};  // A kubelet keeps to this, whatever it is told later.
  };

  std::vector<Pod> pods{};
  Instant joins_at{};
  Instant down_from = Instant::max();
  // For a while after this, the node looks down although it is up.
  std::optional<Instant> flapped_at{};
  bool has_returning_pod = false;
  bool is_cordoned = false;
  std::string mark{};
  Instant balanced_until{};  // Instant::max() until the instance is deregistered.

  std::optional<hooks::Notice> hook{};  // Set while the hook is open.
  Instant beat_at{};
  std::optional<Instant> interrupted_at{};
  bool is_gone = false;
  std::optional<Duration>
      pooled_for{};  // If set, a completed hook sends it to a warm pool for so long.
  Instant pooled_until{};
  bool was_advised = false;

  // For the witness.
  std::optional<Instant> noticed_at{};
  Duration uptime_at_notice{};
  // The API's uptime at the first hook or spot warning, which is when the drain starts.
  std::optional<Duration> uptime_at_first_word{};
  bool start_is_known = true;

  [[nodiscard]] bool has_node(Instant now) const { return now >= joins_at; }
  [[nodiscard]] bool is_down(Instant now) const { return now >= down_from; }
  [[nodiscard]] bool seems_down(Instant now) const {
    return is_down(now) || (flapped_at && now < *flapped_at + 20s);
  }
  // A pod that has come back in spite of the cordon does not count.
  [[nodiscard]] bool has_pod_from_before(Instant moment) const {
    return std::ranges::any_of(pods, [&](const Pod& each) {
      return each.landed_at < moment && each.pod.created_at == Instant{};
    });
  }
  // Forgets the pods that have exited. A node that is down reports none.
  void reap(Instant now) {
    std::erase_if(pods, [&](const Pod& each) {
      return each.pod.told_at && *each.pod.told_at + std::min(each.exits_after, each.first_grace) <=
                                     std::min(now, down_from);
    });
  }
};

}  // namespace drover::sim
