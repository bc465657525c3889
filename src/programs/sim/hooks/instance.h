#pragma once

#include "core/hooks/pods.h"

namespace drover::sim {

// A pretend instance, with its node and its hook.
struct Instance {
  struct Pod {
    hooks::Pod pod;
    Duration exits_after{};  // Its signal.
    Instant blocked_until{};
    Instant landed_at{};
    Duration first_grace{};  // A kubelet keeps to this, whatever it is told later.
  };

  std::vector<Pod> pods{};
  Instant joins_at{};
  Instant down_from = Instant::max();
  std::optional<Instant> flapped_at{};  // For a while its node looks down, and is not.
  bool has_returning_pod = false;
  bool is_cordoned = false;
  std::string mark{};
  Instant balanced_until{};  // The latest instant, until it is deregistered.

  std::optional<hooks::Notice> hook{};  // While it is open.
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
  std::optional<Duration> uptime_at_first_word{};  // Of a hook or a spot warning: a drain's start.
  bool start_is_known = true;

  [[nodiscard]] bool has_node(Instant now) const { return now >= joins_at; }
  [[nodiscard]] bool is_down(Instant now) const { return now >= down_from; }
  [[nodiscard]] bool seems_down(Instant now) const {
    return is_down(now) || (flapped_at && now < *flapped_at + 20s);
  }
  // One that has come back in spite of the cordon does not count.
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
