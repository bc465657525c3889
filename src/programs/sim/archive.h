#pragma once
#include "core/cluster/jobs/records.h"
#include "core/cluster/kernel/state.h"
#include "core/cluster/nodes/records.h"

namespace drover::sim {

// What is on the server's disk, kept apart from the server's own indexes. It also remembers
// versions that have been deleted.
class Archive {
 public:
  void apply(const cluster::Counters& counters, const cluster::Changes& changes);
  // Replaces the archive's content with `state`. Job versions seen earlier are still remembered.
  void replace(const cluster::State& state);

  [[nodiscard]] model::Index index() const { return index_; }
  [[nodiscard]] const std::map<model::Serial, cluster::Record>& records() const { return records_; }
  [[nodiscard]] const std::map<Uuid, cluster::Ref<model::Alloc>>& allocs() const { return allocs_; }
  [[nodiscard]] const model::Alloc* alloc(Uuid id) const;
  [[nodiscard]] const cluster::NodeRecord* node(Uuid id) const;
  [[nodiscard]] const model::Job& spec(model::Serial version) const {
    return versions_.at(version)->spec;
  }
  // The job's versions from `version` on, oldest first.
  [[nodiscard]] cluster::Refs<cluster::JobVersion> versions_since(model::Serial version) const;
  [[nodiscard]] model::Serial version_with_id(Uuid id) const;

  template <class T>
  [[nodiscard]] const T* find(model::Serial serial) const {
    const cluster::Record* record = lookup(records_, serial);
    return record == nullptr ? nullptr : std::get<cluster::Ref<T>>(*record).get();
  }

  template <class T>
  [[nodiscard]] cluster::Refs<T> all() const {
    cluster::Refs<T> found;
    for (const auto& [serial, record] : records_) {
      if (const auto* held = std::get_if<cluster::Ref<T>>(&record)) found.push_back(*held);
    }
    return found;
  }

 private:
  model::Index index_ = 1;
  std::map<model::Serial, cluster::Record> records_;
  std::map<Uuid, cluster::Ref<model::Alloc>> allocs_;
  std::map<Uuid, cluster::Ref<cluster::NodeRecord>> nodes_;
  std::map<model::Serial, cluster::Ref<cluster::JobVersion>> versions_;
};

}  // namespace drover::sim
