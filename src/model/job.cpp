#include "model/job.h"

#include <algorithm>
#include <tuple>

namespace drover::model {

std::vector<Port> ports_of(const std::vector<Network>& networks) {
  std::vector<Port> all;
  for (const Network& network : networks) {
    std::ranges::copy(network.reserved_ports, std::back_inserter(all));
    std::ranges::copy(network.dynamic_ports, std::back_inserter(all));
  }
  return all;
}

Hook Task::hook() const {
  if (!lifecycle) return Hook::kMain;
  if (lifecycle->hook == "prestart") return Hook::kPrestart;
  return lifecycle->hook == "poststart" ? Hook::kPoststart : Hook::kPoststop;
}

bool Task::is_sidecar() const {
  return lifecycle && lifecycle->sidecar && hook() != Hook::kPoststop;
}

const Task* Group::find_task(std::string_view task) const {
  const auto found = std::ranges::find(tasks, task, &Task::name);
  return found == tasks.end() ? nullptr : &*found;
}

const Network& Group::network() const {
  static const Network kHost;
  return networks.empty() ? kHost : networks[0];
}

std::vector<const Network*> Group::all_networks() const {
  std::vector<const Network*> all;
  all.reserve(networks.size());
  for (const Network& network : networks) all.push_back(&network);
  for (const Task& task : tasks) {
    for (const Network& network : task.resources.networks) all.push_back(&network);
  }
  return all;
}

std::vector<Port> Group::ports() const {
  std::vector<Port> all;
  for (const auto kind : {&Network::reserved_ports, &Network::dynamic_ports}) {
    for (const Network* network : all_networks())
      std::ranges::copy(network->*kind, std::back_inserter(all));
  }
  return all;
}

std::string Offer::host_of(const Check& check) const {
  if (!check.task_name.empty()) return check.task_name;
  return task.empty() ? service->task_name : task;
}

std::vector<Offer> Group::offers() const {
  std::vector<Offer> all;
  all.reserve(services.size());
  for (const Service& service : services) all.push_back({&service, ""});
  for (const Task& task : tasks) {
    for (const Service& service : task.services) all.push_back({&service, task.name});
  }
  return all;
}

const Group* Job::find_group(std::string_view group) const {
  const auto found = std::ranges::find(task_groups, group, &Group::name);
  return found == task_groups.end() ? nullptr : &*found;
}

StringMap merged_meta(const Job& job, const Group& group, const Task& task) {
  StringMap meta = task.meta;
  meta.insert(group.meta.begin(), group.meta.end());
  meta.insert(job.meta.begin(), job.meta.end());
  return meta;
}

std::optional<std::string_view> DisruptionBudget::amount() const {
  if (is_floor() == (max_unavailable != RawJson{})) return std::nullopt;
  return trim((is_floor() ? min_available : max_unavailable).text, "\"");
}

// As in Kubernetes, a percentage rounds up on either side.
std::optional<int> DisruptionBudget::needed_of(int count) const {
  std::string_view text = amount().value_or("");
  const bool is_percent = text.ends_with('%');
  if (is_percent) text.remove_suffix(1);
  const int number = parse_integer<int>(text).value_or(-1);
  if (number < 0 || (is_percent && number > 100)) return std::nullopt;
  const int replicas =
      is_percent ? static_cast<int>(((std::int64_t{number} * count) + 99) / 100) : number;
  return is_floor() ? replicas : std::max(0, count - replicas);
}

void Job::take_lineage_of(const Job& other) {
  parent_id = other.parent_id;
  dispatched = other.dispatched;
  payload = other.payload;
  dispatch_idempotency_token = other.dispatch_idempotency_token;
  dispatched_meta_keys = other.dispatched_meta_keys;
}

bool same_checks(const Group& a, const Group& b) {
  const auto checked = [](const Group& group) {
    std::vector<Offer> offers = group.offers();
    std::erase_if(offers, [](const Offer& offer) { return offer.service->checks.empty(); });
    return offers;
  };
  const auto essence = [](const Offer& offer) {
    const Service& service = *offer.service;
    return std::tie(offer.task, service.name, service.port_label, service.address,
                    service.address_mode, service.task_name, service.checks);
  };
  return std::ranges::equal(checked(a), checked(b), {}, essence, essence);
}

bool is_written_to(const std::string& volume, const Group& group) {
  return !group.volumes.at(volume).is_for_reading() &&
         std::ranges::any_of(group.tasks, [&](const Task& task) {
           return std::ranges::any_of(task.volume_mounts, [&](const VolumeMount& mount) {
             return mount.volume == volume && !mount.read_only;
           });
         });
}

}  // namespace drover::model
