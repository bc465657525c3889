#pragma once
#include "base/random.h"
#include "core/cluster/kernel/agenda.h"
#include "core/cluster/kernel/module.h"
#include "core/cluster/kernel/state.h"
#include "model/settings.h"

namespace drover::cluster {

// The kernel of the core that decides what should run where: the records, the agenda, and who is
// told of a change. It owns no clock, socket, thread or file, and is not thread-safe.
//
// The rules are the features', each in its own folder. A request is a function that takes the
// cluster and stores an intent. The features that listen for that change put its subject on the
// agenda, and advance() derives the rest from the state and the time. So a crash between the two
// loses nothing. A request that fails changes nothing.
class Cluster {
 public:
  Cluster(State state, model::ServerConfig config, std::uint64_t seed, Instant now);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const model::ServerConfig& config() const { return config_; }
  // Copies the cluster for work that is too slow for its thread. Call the result once, on any
  // thread, to build the copy.
  [[nodiscard]] std::function<Cluster()> copy(Instant now) const;

  // When to call advance() next. It may be in the past.
  [[nodiscard]] Instant wake_at() const;
  // Does a bounded amount of what is due. Large jobs can be left for later.
  void advance(Instant now, const SilentFor& silent_for, bool with_large = true);
  [[nodiscard]] bool has_output() const;
  [[nodiscard]] Output take_output();
  // silence: after the server has not been listening, every node gets a full grace period again.
  void give_fresh_grace(Instant now);
  // Does what give_fresh_grace() does, and has every module review all its subjects.
  void clock_was_set(Instant now);
  // from-state: whether the indexes and the agenda are what the records alone would give.
  [[nodiscard]] Status audit(Instant now) const;

  // The rest is for the features.

  void begin_step(Instant now) { state_.begin_step(now); }
  [[nodiscard]] Instant now() const { return state_.now(); }
  // silence: no allocation is declared lost before this time.
  [[nodiscard]] Instant patient_until() const { return patient_until_; }
  Random& random() { return random_; }
  [[nodiscard]] const Random& random() const { return random_; }
  Agenda& agenda() { return agenda_; }
  [[nodiscard]] const Agenda& agenda() const { return agenda_; }

  // put() and erase() call the listeners before they return.
  template <class T>
  Ref<T> put(T record) {
    Ref<T> stored = state_.stamped(std::move(record));
    replace(stored, true);
    return stored;
  }
  void erase(const Record& record) { replace(record, false); }
  Serial reserve_serial() { return state_.reserve_serial(); }
  // No listener hears of what is done through this.
  State& edit_state() { return state_; }

  // `before` is null for a new record, and `after` for one that is erased. Listeners are told in
  // the order in which they were added, and may change other records.
  template <class T>
  using Listener = void (*)(Cluster& cluster, const T* before, const T* after);
  template <class T>
  void listen(Listener<T> listener) {
    listeners_[kKindOf<T>].emplace_back(
        [listener](Cluster& cluster, const Record* before, const Record* after) {
          const auto held = [](const Record* side) {
            return side == nullptr ? nullptr : std::get<Ref<T>>(*side).get();
          };
          listener(cluster, held(before), held(after));
        });
  }

  // Modules take their turns in the order in which they were added.
  template <class M>
  M& add_module() {
    modules_.emplace_back(&kTag<M>, std::make_unique<M>());
    return module<M>();
  }
  template <class M>
  M& module() {
    return static_cast<M&>(find_module(&kTag<M>));
  }
  template <class M>
  [[nodiscard]] const M& module() const {
    return static_cast<const M&>(find_module(&kTag<M>));
  }

 private:
  template <class M>
  static constexpr char kTag = 0;  // Its address stands for the type.
  using AnyListener = std::function<void(Cluster&, const Record* before, const Record* after)>;

  void replace(const Record& record, bool keep);
  [[nodiscard]] Module& find_module(const char* tag) const;

  State state_;
  model::ServerConfig config_;
  Random random_;
  Instant patient_until_;
  Agenda agenda_;
  std::array<std::vector<AnyListener>, std::variant_size_v<Record>> listeners_;
  std::vector<std::pair<const char*, std::unique_ptr<Module>>> modules_;
};

// Adds every feature's listeners and modules. It is defined in core/cluster/features.cpp.
void add_features(Cluster& cluster);

}  // namespace drover::cluster
