// The record of a job set, and its part of each child's record.
#pragma once
#include "core/cluster/kernel/record.h"
#include "model/sets/job_set.h"

namespace drover::cluster {

// How a set, or one run of its child, has turned out. It is written once.
struct Ruling {
  bool has_succeeded = false;
  std::string reason;  // In Kubernetes' words.
  std::string message;
  Instant at{};
};

// A child's reason when a user has stopped it, which no policy undoes.
constexpr std::string_view kStoppedByUser = "Stopped";

// The restart count and back-off of a whole set, or of one child.
struct Restarts {
  int count = 0;
  int charged = 0;  // Those that count towards `maxRestarts`.
  Duration delay{};
  Instant not_before{};
};

// How a child stands in its set.
struct Part {
  Instant started_at{};  // When the child was started or last resumed.
  int failures = 0;      // Pod failures that count towards `backoffLimit`.
  std::optional<Ruling> ruling;
  Restarts restarts;
};

struct SetCondition {
  std::string type;
  bool holds = false;
  std::string reason;
  std::string message;
  Instant since{};
};

struct SetEvent {
  Instant time{};
  std::string reason;
  std::string message;
};

// An attempt of the set that a restart has ended.
struct Attempt {
  int number = 0;
  Instant began{};
  Instant ended{};
  std::string cause;
};

constexpr int kAttemptsKept = 10;  // The members and logs of these attempts are kept too.

struct SetRecord {
  model::Serial serial = 0;
  model::Stamps stamps;
  Uuid id;
  model::JobKey key;
  std::shared_ptr<const model::JobSet> spec;
  bool is_suspended = false;
  Restarts restarts{};
  Instant attempt_began{};
  std::optional<Ruling> verdict{};
  std::optional<Instant> deleted_at{};  // It is hidden from then on.
  model::Urgency urgency = model::Urgency::kGraceful;
  std::vector<SetCondition> conditions{};
  std::vector<SetEvent> events{};  // `events` and `attempts` keep the latest few, oldest first.
  std::vector<Attempt> attempts{};

  [[nodiscard]] bool goes_on() const { return !verdict && !deleted_at; }
  [[nodiscard]] std::optional<Instant> expires_at() const {
    return verdict && spec->ttl ? std::optional(verdict->at + *spec->ttl) : std::nullopt;
  }
  [[nodiscard]] bool has_condition(std::string_view type) const;
  [[nodiscard]] std::string_view state() const;
  void note(SetEvent event);
  // As in JobSet, a false condition is recorded only if it was once true. Returns false if nothing
  // changes.
  bool put_condition(SetCondition condition);
};

inline Links links_of(const SetRecord&) { return {Topic::kSets}; }

}  // namespace drover::cluster
