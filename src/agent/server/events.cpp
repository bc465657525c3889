#include "agent/server/events.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"

namespace drover::server {
namespace {

using namespace cluster;

class EventBuilder {
 public:
  EventBuilder(const State& state, const Changes& changes) : state_(state), changes_(changes) {}

  // Garbage collection causes no events, except when it removes a job or a node.
  void note(const Change& change) {
    if (!change.before && !change.after) return;
    is_erased_ = !change.after;
    std::visit([&](const auto& record) { add(record, change); },
               is_erased_ ? *change.before : *change.after);
  }

  std::vector<Event> take() { return std::move(events_); }

 private:
  // Returns `present` or, if these changes erased the record, its last value.
  template <class T>
  [[nodiscard]] Ref<T> recall(const Ref<T>& present, Serial serial) const {
    const Change* change = present == nullptr ? lookup(changes_, serial) : nullptr;
    return change != nullptr && change->before ? std::get<Ref<T>>(*change->before) : present;
  }

  template <class T>
  Event& add_event(const Ref<T>& record, bool is_removal = false) {
    return events_.emplace_back(Event{
        is_erased_ ? state_.counters().index : record->stamps.modify_index, record, is_removal});
  }

  template <class T>
  static bool was_hidden(const Change& change) {
    return change.before && std::get<Ref<T>>(*change.before)->purged;
  }

  void add(const Ref<JobVersion>& version, const Change&) {
    const Ref<JobRecord> job = state_.job(version->job);
    if (is_erased_ || job->purged) return;
    Event& event = add_event(version, version->spec.stop);
    event.job = job;
    event.job_status = status_of(state_, *job);
  }

  void add(const Ref<JobRecord>& job, const Change& change) {
    if (was_hidden<JobRecord>(change) || !(is_erased_ || job->purged)) return;
    const Ref<JobVersion> version = recall(state_.version(job->version), job->version);
    if (version == nullptr) return;
    Event& event = add_event(job, true);
    event.subject = version;
    event.job = job;
    event.job_status = is_erased_ ? JobStatus::kDead : status_of(state_, *job);
  }

  void add(const Ref<Eval>& eval, const Change&) {
    if (!is_erased_) add_event(eval).version = state_.version(state_.job(eval->job)->version);
  }

  static std::vector<model::Instance> ready_in(const Ref<Alloc>& alloc) {
    auto instances = alloc == nullptr ? std::vector<model::Instance>{} : alloc->listed_services();
    std::erase_if(instances, std::not_fn(&model::Instance::is_ready));
    return instances;
  }

  void add(const Ref<Alloc>& alloc, const Change& change) {
    if (is_erased_) return;
    const auto note = [&](const model::Instance* service, bool is_removal) {
      Event& event = add_event(alloc, is_removal);
      event.version = state_.version(alloc->version);
      event.node = state_.node(alloc->node);
      if (service != nullptr) event.service = std::make_shared<const model::Instance>(*service);
    };
    note(nullptr, false);
    compare(ready_in(as<Alloc>(change.before)), ready_in(alloc), note);
  }

  void add(const Ref<ReportedAlloc>& alloc, const Change& change) {
    const auto ready = [](const Ref<ReportedAlloc>& side) {
      auto instances = side == nullptr ? std::vector<model::Instance>{} : side->services;
      std::erase_if(instances, std::not_fn(&model::Instance::is_ready));
      return instances;
    };
    compare(ready(as<ReportedAlloc>(change.before)), ready(as<ReportedAlloc>(change.after)),
            [&](const model::Instance* service, bool is_removal) {
              add_event(alloc, is_removal).service =
                  std::make_shared<const model::Instance>(*service);
            });
  }

  static void compare(const std::vector<model::Instance>& before,
                      const std::vector<model::Instance>& after, const auto& note) {
    for (const model::Instance& old : before) {
      if (std::ranges::count(after, old.id, &model::Instance::id) == 0) note(&old, true);
    }
    for (const model::Instance& next : after) {
      if (std::ranges::count(before, next) == 0) note(&next, false);
    }
  }

  void add(const Ref<Deployment>& deployment, const Change&) {
    if (!is_erased_) add_event(deployment).job = state_.job(deployment->job);
  }

  void add(const Ref<NodeRecord>& node, const Change& change) {
    const bool is_gone = is_erased_ || node->purged;
    if (!is_gone || !was_hidden<NodeRecord>(change))
      add_event(node, is_gone).node = as<NodeRecord>(change.before);
  }

  void add(const Ref<Scope>& scope, const Change&) {
    if (scope->kind == ScopeKind::kNodePool) add_event(scope, is_erased_);
  }

  void add(const Ref<SetRecord>& set, const Change& change) {
    const Ref<SetRecord> before = as<SetRecord>(change.before);
    if (before == nullptr || !before->deleted_at) add_event(set, set->deleted_at.has_value());
  }

  // Other kinds of record have no event topic.
  template <class T>
  void add(const Ref<T>&, const Change&) {}

  const State& state_;
  const Changes& changes_;
  std::vector<Event> events_;
  bool is_erased_ = false;
};

}  // namespace

std::vector<Event> events_of(const State& state, const Changes& changes) {
  EventBuilder chronicler(state, changes);
  for (const auto& [serial, change] : changes) chronicler.note(change);
  std::vector<Event> events = chronicler.take();
  const auto order = [](const Event& event) {
    return std::tuple(event.index,
                      std::visit([](const auto& r) { return r->serial; }, event.subject),
                      event.service == nullptr ? std::string_view() : event.service->id);
  };
  std::ranges::sort(events, {}, order);
  return events;
}

std::vector<std::shared_ptr<EventLog::Reader>> EventLog::readers() {
  std::erase_if(readers_, [](const auto& weak) { return weak.expired() || weak.lock()->cut_off; });
  return {readers_.begin(), readers_.end()};
}

void EventLog::publish(std::vector<Event> events) {
  const std::vector<std::shared_ptr<Reader>> all = readers();
  const std::uint64_t old_end = first_position_ + events_.size();
  std::ranges::move(events, std::back_inserter(events_));
  std::uint64_t keep_from = first_position_ + events_.size() - std::min(kept_, events_.size());
  for (const auto& reader : all) {
    reader->cut_off = old_end - reader->position > kLongestLag + kept_;
    if (!reader->cut_off) keep_from = std::min(keep_from, reader->position);
  }
  for (; first_position_ < keep_from; ++first_position_) {
    whole_from_ = std::max(whole_from_, events_.front().index + 1);
    events_.pop_front();
  }
  for (const auto& reader : all) {
    if (reader->wake) std::exchange(reader->wake, nullptr)();
  }
}

void EventLog::cut_off_readers() {
  for (const auto& reader : readers()) {
    reader->cut_off = true;
    if (reader->wake) std::exchange(reader->wake, nullptr)();
  }
}

std::shared_ptr<EventLog::Reader> EventLog::open(model::Index index) {
  const auto first = std::ranges::lower_bound(events_, index, {}, &Event::index);
  auto reader = std::make_shared<Reader>(Reader{first_position_ + (first - events_.begin())});
  std::erase_if(readers_, [](const auto& weak) { return weak.expired(); });
  readers_.push_back(reader);
  return reader;
}

const Event* EventLog::peek(const Reader& reader) const {
  if (reader.cut_off || reader.position == first_position_ + events_.size()) return nullptr;
  return &events_[reader.position - first_position_];
}

}  // namespace drover::server
