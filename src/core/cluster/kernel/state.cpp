#include "core/cluster/kernel/state.h"

#include <ranges>

#include "base/check.h"
#include "base/overloaded.h"

namespace drover::cluster {

Serial serial_of(const Record& record) {
  return std::visit([](const auto& held) { return held->serial; }, record);
}

State::State(const Counters& counters, const std::vector<Record>& records)
    : counters_(counters), topics_(counters.index) {
  // Records are loaded oldest first, so that nodes rank the same whatever the records' source.
  std::vector<std::pair<Serial, const Record*>> by_age;
  by_age.reserve(records.size());
  for (const Record& record : records) by_age.emplace_back(serial_of(record), &record);
  std::ranges::sort(by_age);
  for (const auto& [serial, record] : by_age) load(*record);
}

template <class T>
Ref<T> State::exchange(const Ref<T>& record, bool keep) {
  const Links links = links_of(*record);
  topics_.advance_to(counters_.index);
  topics_.touch(links.topic);
  if (links.job != 0) {  // The list of jobs shows what is derived from all their records.
    topics_.touch(Topic::kJobs);
    touch_job(links.job, counters_.index);
  }
  Table<T>& rows = table(Of<T>{});
  Ref<T> old = keep ? rows.put(record) : rows.remove(record);
  CHECK(old == nullptr ? keep : old->serial == record->serial);
  static const Ref<T> kNone;
  index_all(old, keep ? record : kNone, topics_);
  return old;
}

void State::load(const Record& record) {
  match(
      record, [&](const Ref<JobVersion>& version) { exchange(completed(version), true); },
      [&](const auto& other) { exchange(other, true); });
}

void State::begin_step(Instant now) {
  now_ = now;
  step_has_index_ = false;
}

void State::advance_index() {
  if (!std::exchange(step_has_index_, true)) ++counters_.index;
}

void State::stamp(Serial& serial, Stamps& stamps) {
  advance_index();
  if (serial == 0) serial = reserve_serial();
  if (stamps.create_index == 0) stamps = {.create_index = counters_.index, .create_time = now_};
  stamps.modify_index = counters_.index;
  stamps.modify_time = now_;
}

std::optional<Record> State::replace(const Record& record, bool keep) {
  advance_index();
  return std::visit(
      [&](const auto& held) -> std::optional<Record> {
        auto old = exchange(held, keep);
        const auto [change, is_first] = changes_.try_emplace(held->serial);
        change->second.after = keep ? std::optional(record) : std::nullopt;
        if (old == nullptr) return std::nullopt;
        if (is_first) change->second.before = old;
        return old;
      },
      record);
}

// A record is newer than all that it refers to, and may take the name of one that has gone.
void State::replay(const Counters& counters, const Changes& changes) {
  counters_ = counters;
  for (const auto& [serial, change] : std::views::reverse(changes)) {
    if (change.before && !change.after)
      std::visit([&](const auto& held) { exchange(held, false); }, *change.before);
  }
  for (const auto& [serial, change] : changes) {
    if (change.after) load(*change.after);
  }
}

Changes State::take_changes() { return std::exchange(changes_, {}); }

Index State::last_change(const model::JobKey& key) const {
  const Refs<JobRecord> all = incarnations(key);
  Index last = all.empty() ? last_change(Topic::kJobs) : 0;
  for (const auto& each : all) last = std::max(last, last_change_of_job(each->serial));
  return last;
}

std::vector<Record> State::records() const {
  std::vector<Record> all;
  boost::mp11::mp_for_each<Record>([&]<class T>(const Ref<T>&) {
    if constexpr (!std::is_same_v<T, Alloc>) table(Of<T>{}).append_to(all);
  });
  table(Of<Alloc>{})
      .append_to(all);  // Most records are allocations, so the list grows to its size only once.
  return all;
}

Status State::audit() const { return compare_all(State(counters_, records())); }

}  // namespace drover::cluster
