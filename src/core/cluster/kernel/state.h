#pragma once
#include "core/cluster/tables.h"

namespace drover::cluster {

// The server's records, and the indexes that follow from them. Every change goes through replace(),
// which keeps the two in step. A lookup gives null for what is absent.
class State : public Tables {
 public:
  // Requires: check_references() accepts the records.
  State(const Counters& counters, const std::vector<Record>& records);

  // Begins a step. If it changes anything, all its changes share one new index and this time.
  void begin_step(Instant now);
  void set_time(Instant now) { now_ = now; }
  [[nodiscard]] Instant now() const { return now_; }

  // Gives the record this step's stamps, and a serial if it has none.
  template <class T>
  Ref<T> stamped(T record) {
    stamp(record.serial, record.stamps);
    return std::make_shared<const T>(std::move(record));
  }
  // Puts a stamped record in, or without `keep` takes one out. Returns the one that was there.
  std::optional<Record> replace(const Record& record, bool keep);
  // put() and erase() here call no listener. Cluster::put() and Cluster::erase() do.
  template <class T>
  Ref<T> put(T record) {
    Ref<T> stored = stamped(std::move(record));
    replace(stored, true);
    return stored;
  }
  void erase(const Record& record) { replace(record, false); }

  // For records that must refer to each other from the start.
  Serial reserve_serial() { return ++counters_.last_serial; }
  // These are stored with the next change.
  void name_cluster(Uuid id) { counters_.cluster = id; }
  void name_key(std::string fingerprint) { counters_.key_fingerprint = std::move(fingerprint); }
  void note_bootstrap() { counters_.bootstrapped_at = counters_.index; }
  // Repeats what another server's state went through, and notes no change of its own.
  void replay(const Counters& counters, const Changes& changes);

  [[nodiscard]] bool has_changes() const { return !changes_.empty(); }
  [[nodiscard]] std::size_t count_changes() const { return changes_.size(); }
  [[nodiscard]] Changes take_changes();

  [[nodiscard]] const Counters& counters() const { return counters_; }
  // The index of the last change to a topic, or to anything of the job with this name.
  [[nodiscard]] Index last_change(Topic topic) const { return topics_.last_change(topic); }
  [[nodiscard]] Index last_change(const model::JobKey& key) const;

  // These scans are for evaluations, allocations and deployments.
  template <class T>
  void scan_by_id(Uuid from, const Visitor<T>& visit, Direction direction = {}) const {
    scan_ids(from, visit, direction);
  }
  template <class T>
  void scan_by_age(Serial from, const Visitor<T>& visit, Direction direction = {}) const {
    scan_ages(from, visit, direction);
  }

  [[nodiscard]] std::vector<Record> records() const;
  // from-state: compares the indexes with ones that are rebuilt from the records.
  [[nodiscard]] Status audit() const;

 private:
  using AllocTables::scan_ages, DeploymentTables::scan_ages, JobTables::scan_ages;
  using AllocTables::scan_ids, DeploymentTables::scan_ids, JobTables::scan_ids;

  void stamp(Serial& serial, Stamps& stamps);
  void advance_index();
  void load(const Record& record);
  template <class T>
  Ref<T> exchange(const Ref<T>& record, bool keep);

  Counters counters_;
  Topics topics_;
  Changes changes_;
  Instant now_{};
  bool step_has_index_ = false;
};

// Whether a whole store has every record that another one needs.
Status check_references(const std::vector<Record>& records);

}  // namespace drover::cluster
