// The record of a deployment.
#pragma once
#include "core/cluster/kernel/record.h"

namespace drover::cluster {

// One group's part of a deployment.
struct Rollout {
  bool auto_revert = false;
  bool auto_promote = false;
  Duration progress_deadline{};  // 0 fails at the first unhealthy allocation instead.
  int desired_total = 0;
  int desired_canaries = 0;
  bool promoted = false;
  model::Serial standby = 0;  // The version that keeps running beside the canaries.
  int placed = 0;
  int healthy = 0;
  int unhealthy = 0;
  // The peak of `healthy`. Only a new peak is progress, so a crash loop makes none.
  int most_healthy = 0;
  std::vector<Uuid> canaries{};
  std::optional<Instant> owes_since{};  // Empty while it is not the group's turn to make progress.

  [[nodiscard]] bool awaits_promotion() const { return desired_canaries > 0 && !promoted; }
  bool operator==(const Rollout&) const = default;
};

enum class Origin : std::uint8_t { kSubmission, kScaling, kRollback };  // Of a version.

enum class DeploymentStatus : std::uint8_t { kRunning, kPaused, kSuccessful, kFailed, kCancelled };

// The attempt to bring a job's groups to one version, and to find them healthy there.
struct Deployment {
  model::Serial serial = 0;
  model::Stamps stamps;
  Uuid id;
  model::Serial job = 0;
  model::Serial version = 0;
  std::uint64_t version_number = 0;
  model::Index job_modify_index = 0;
  DeploymentStatus status = DeploymentStatus::kRunning;
  std::string cause;         // Why the deployment failed or was cancelled.
  bool is_rollback = false;  // brake: a rollback that fails causes no further rollback.
  std::map<std::string, Rollout, std::less<>> groups;

  [[nodiscard]] bool is_active() const { return status <= DeploymentStatus::kPaused; }
  // Whether each of the group's slots keeps the version that it has.
  [[nodiscard]] bool holds(std::string_view group) const {
    const Rollout* rollout = lookup(groups, group);
    return rollout != nullptr &&
           (status == DeploymentStatus::kPaused || status == DeploymentStatus::kFailed ||
            (status == DeploymentStatus::kRunning && rollout->awaits_promotion()));
  }
  bool operator==(const Deployment&) const = default;
};

inline Links links_of(const Deployment& deployment) {
  return {Topic::kDeployments, deployment.job};
}

}  // namespace drover::cluster
