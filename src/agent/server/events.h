#pragma once

#include <deque>
#include <functional>

#include "core/cluster/jobs/status.h"

namespace drover::server {

// A stored change. It holds the records as they then were, and is turned into JSON only if read.
struct Event {
  model::Index index = 0;
  cluster::Record subject;  // For a service, the allocation.
  bool is_removal = false;
  // The other records that are needed to render the event.
  cluster::Ref<cluster::JobRecord> job{};
  cluster::Ref<cluster::JobVersion> version{};
  // An allocation's node or, in a node's event, the node before the change.
  cluster::Ref<cluster::NodeRecord> node{};
  cluster::JobStatus job_status{};
  std::shared_ptr<const model::Instance> service{};
};

// In order of index. Requires: `state` is as it was right after `changes`.
std::vector<Event> events_of(const cluster::State& state, const cluster::Changes& changes);

// The latest events, and any older ones that a reader has yet to see.
class EventLog {
 public:
  static constexpr std::size_t kLongestLag = 200'000;

  struct Reader {
    std::uint64_t position = 0;
    bool cut_off = false;          // It fell too far behind, or the server has reloaded.
    std::function<void()> wake{};  // If set, called once, when there is more or it is cut off.
  };

  explicit EventLog(std::size_t kept) : kept_(kept) {}

  void publish(std::vector<Event> events);
  void cut_off_readers();

  // Begins with the first event that is still here and has at least this index.
  [[nodiscard]] std::shared_ptr<Reader> open(model::Index index);
  // No event with this index or a higher one has been dropped.
  [[nodiscard]] model::Index whole_from() const { return whole_from_; }
  // Starts the log for a new term, in which the events up to `index` are not available.
  void begin_after(model::Index index) { whole_from_ = index + 1; }
  // The event at the reader's position, until the next publish(). Null if it has seen all, or is
  // cut off.
  [[nodiscard]] const Event* peek(const Reader& reader) const;

 private:
  [[nodiscard]] std::vector<std::shared_ptr<Reader>> readers();

  std::size_t kept_;
  std::deque<Event> events_;
  std::uint64_t first_position_ = 0;
  model::Index whole_from_ = 0;
  std::vector<std::weak_ptr<Reader>> readers_;
};

}  // namespace drover::server
