#include "core/cluster/kernel/cluster.h"

#include "base/check.h"

namespace drover::cluster {

Cluster::Cluster(State state, model::ServerConfig config, std::uint64_t seed, Instant now)
    : state_(std::move(state)), config_(std::move(config)), random_(seed) {
  state_.begin_step(now);
  if (!state_.counters().cluster) state_.name_cluster(Uuid::generate(random_));
  add_features(*this);
  clock_was_set(now);
}

std::function<Cluster()> Cluster::copy(Instant now) const {
  std::vector<Uuid> connected;
  for (Row row = 0; row < state_.sites().size(); ++row) {
    if (state_.sites()[row].connected) connected.push_back(state_.sites()[row].node().id);
  }
  return [counters = state_.counters(),
          records = std::make_shared<std::vector<Record>>(state_.records()), config = config_,
          connected = std::move(connected), patient_until = patient_until_, now] {
    Cluster cluster(State(counters, std::exchange(*records, {})), config, 1, now);
    for (const Uuid node : connected) cluster.state_.set_connected(node, true);
    cluster.patient_until_ = patient_until;
    return cluster;
  };
}

void Cluster::replace(const Record& record, bool keep) {
  const std::optional<Record> before = state_.replace(record, keep);
  for (const AnyListener& listener : listeners_[record.index()])
    listener(*this, before ? &*before : nullptr, keep ? &record : nullptr);
}

Module& Cluster::find_module(const char* tag) const {
  for (const auto& [its_tag, module] : modules_) {
    if (its_tag == tag) return *module;
  }
  UNREACHABLE();
}

Instant Cluster::wake_at() const {
  Instant next = Instant::max();
  if (state_.is_held()) return next;
  for (const auto& [tag, module] : modules_) next = std::min(next, module->wake_at(*this));
  return next;
}

void Cluster::advance(Instant now, const SilentFor& silent_for, bool with_large) {
  state_.begin_step(now);
  for (const auto& [tag, module] : modules_) module->advance(*this, {silent_for, with_large});
}

bool Cluster::has_output() const {
  return state_.has_changes() || std::ranges::any_of(modules_, [&](const auto& entry) {
           return entry.second->has_output(*this);
         });
}

Output Cluster::take_output() {
  Output output{state_.counters(), state_.take_changes(), {}};
  for (const auto& [tag, module] : modules_) module->add_output(*this, output);
  return output;
}

void Cluster::give_fresh_grace(Instant now) {
  state_.set_time(now);
  patient_until_ = now + config_.patience();
  for (const auto& [tag, module] : modules_) module->begin_grace(*this);
}

void Cluster::clock_was_set(Instant now) {
  give_fresh_grace(now);
  for (const auto& [tag, module] : modules_) module->review_all(*this);
}

Status Cluster::audit(Instant now) const {
  TRY(state_.audit());
  if (wake_at() <= now || state_.is_held()) return {};
  for (const auto& [tag, module] : modules_) TRY(module->audit(*this, now));
  return {};
}

}  // namespace drover::cluster
