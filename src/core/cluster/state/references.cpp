#include "core/cluster/state/references.h"

#include <set>
#include <unordered_map>

#include "base/overloaded.h"

namespace drover::cluster {

namespace {

class References {
 public:
  explicit References(const std::vector<Record>& records) {
    for (const Record& record : records) {
      if (const auto* node = std::get_if<Ref<NodeRecord>>(&record)) nodes_.insert((*node)->node.id);
      // Nothing needs an allocation, and they are most of the records.
      if (!std::holds_alternative<Ref<Alloc>>(record)) by_serial_[serial_of(record)] = &record;
    }
  }

  [[nodiscard]] Status check(const Record& record) const {
    const Serial own = serial_of(record);
    return match(
        record,
        [&](const Ref<JobRecord>& job) -> Status {
          TRY(need<JobVersion>(own, job->version));
          return job->set == 0 ? Status() : need<SetRecord>(own, job->set);
        },
        [&](const Ref<JobVersion>& version) -> Status {
          TRY(need<JobRecord>(own, version->job));
          return version->shared_groups == 0 ? Status()
                                             : need<SharedGroups>(own, version->shared_groups);
        },
        [&](const Ref<Alloc>& alloc) -> Status {
          TRY(need<JobRecord>(own, alloc->slot.job));
          TRY(need<JobVersion>(own, alloc->version));
          if (nodes_.contains(alloc->node)) return {};
          return invalid("the store is damaged: row {} needs the row of node {}, which is missing",
                         own, alloc->node.text());
        },
        [&](const Ref<Slot>& slot) { return need<JobRecord>(own, slot->key.job); },
        [&](const Ref<Eval>& eval) { return need<JobRecord>(own, eval->job); },
        [&](const Ref<Deployment>& deployment) { return need<JobRecord>(own, deployment->job); },
        [](const auto&) { return Status(); });
  }

 private:
  template <class T>
  [[nodiscard]] Status need(Serial own, Serial other) const {
    const Record* const* found = lookup(by_serial_, other);
    if (found != nullptr && std::holds_alternative<Ref<T>>(**found)) return {};
    return invalid("the store is damaged: row {} needs row {}, which is missing", own, other);
  }

  std::unordered_map<Serial, const Record*> by_serial_;
  std::set<Uuid> nodes_;
};

}  // namespace

Status check_references(const std::vector<Record>& records) {
  const References references(records);
  for (const Record& record : records) TRY(references.check(record));
  return {};
}

}  // namespace drover::cluster
