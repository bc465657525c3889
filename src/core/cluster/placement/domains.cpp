#include "core/cluster/placement/domains.h"

#include <algorithm>

#include "core/cluster/jobs/status.h"

namespace drover::cluster {
namespace {

std::optional<std::string> value_of(const model::Node& node, const std::string& key) {
  return node.property("meta." + key);
}

}  // namespace

Domains::Domains(const State& state) : state_(state) {
  for (const Ref<SetRecord>& set : state.sets()) {
    for (const Ref<JobRecord>& job : state.jobs_in(set->serial)) {
      if (!has_unended(state, *job)) continue;
      const model::Job& spec = state.version(job->version)->spec;
      for (const Ref<Alloc>& alloc : state.allocs_of(job->serial)) {
        if (!alloc->ended()) add(job->serial, spec, state.sites().of(alloc->node).node());
      }
    }
  }
}

void Domains::add(Serial job, const model::Job& spec, const model::Node& node) {
  for (const auto& [key, users] : state_.exclusive_keys()) {
    const std::optional<std::string> value = value_of(node, key);
    if (!value) continue;
    Holders& holders = holders_[{key, *value, spec.priority}];
    holders.all.insert(job);
    if (key != spec.job_set->exclusive_key) continue;
    holders.exclusive.insert(job);
    held_.emplace(job, *value);
  }
}

// As in JobSet, only jobs of equal priority keep apart, so that a higher one can still preempt.
bool Domains::is_closed(const model::Node& node, Serial job, const model::Job& spec) const {
  return std::ranges::any_of(state_.exclusive_keys(), [&](const auto& entry) {
    const std::string& key = entry.first;
    const bool is_exclusive = key == spec.job_set->exclusive_key;
    const std::optional<std::string> value = value_of(node, key);
    if (!value) return is_exclusive;
    const Holders* holders = lookup(holders_, Domain{key, *value, spec.priority});
    if (holders == nullptr) return false;
    const std::set<Serial>& rivals = is_exclusive ? holders->all : holders->exclusive;
    return rivals.size() > rivals.count(job);
  });
}

std::optional<std::string> Domains::choose(Placer& placer, const std::vector<bool>& barred,
                                           const std::string& key, int count) const {
  const Sites& sites = state_.sites();
  for (const bool by_preemption : {false, true}) {
    std::map<std::string, std::int64_t> room;
    for (Row row = 0; row < sites.size(); ++row) {
      if (!barred[row])
        room[value_of(sites[row].node(), key).value_or("")] += placer.room_at(row, by_preemption);
    }
    std::erase_if(room, [&](const auto& domain) { return domain.second < count; });
    if (!room.empty())
      return std::ranges::min_element(room, {}, [](const auto& each) { return each.second; })
          ->first;
  }
  return std::nullopt;
}

void Domains::fence(Placer& placer, Serial job, const model::Job& spec, int count) const {
  const Sites& sites = state_.sites();
  const std::string& key = spec.job_set->exclusive_key;
  std::vector<bool> barred(sites.size());
  for (Row row = 0; row < sites.size(); ++row)
    barred[row] = is_closed(sites[row].node(), job, spec);
  if (key.empty()) {
    if (placer.is_fenced() || std::ranges::count(barred, true) > 0)
      placer.fence(std::move(barred), "exclusive placement: another job holds its domain");
    return;
  }
  placer.fence({}, "");
  const std::string* held = lookup(held_, job);
  const std::optional<std::string> domain =
      held != nullptr ? *held : choose(placer, barred, key, count);
  for (Row row = 0; row < sites.size(); ++row)
    barred[row] = barred[row] || value_of(sites[row].node(), key) != domain;
  placer.fence(
      std::move(barred),
      domain ? fmt::format("exclusive placement: the job keeps to meta.{}={}", key, *domain)
             : fmt::format(
                   "exclusive placement: it has no meta.{}, or none that is free with room for {}",
                   key, count));
}

}  // namespace drover::cluster
