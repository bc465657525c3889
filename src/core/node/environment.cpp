#include "core/node/environment.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "base/json.h"
#include "model/sets/job_set.h"

namespace drover::node {
namespace {

constexpr std::size_t kMostFilledIn = 32U << 20U;

// As Nomad does, so that a shell can name the variable.
std::string tidy_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.'; }, '_');
  return name;
}

// Turns `attr["a.b"]` into `attr.a.b`, and `env["X"]` into `X`.
std::string plain_reference(std::string_view reference) {
  std::string name = replace_all(replace_all(trim(reference), "[\"", "."), "\"]", "");
  return name.starts_with("env.") ? name.substr(4) : name;
}

// Keeps the end of a long name, which tells pods apart. Only a plain Job's names can be too long.
std::string as_host_name(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  return std::string(trim(name.substr(name.size() - std::min(name.size(), kLongest)), "-."));
}

std::string unquoted(const std::string& value) {
  if (value.size() < 2 || value.front() != value.back()) return value;
  const std::string inner = value.substr(1, value.size() - 2);
  if (value.front() == '"') return to_display_text(parse_json(value).value_or(inner.c_str()));
  return value.front() == '\'' ? inner : value;
}

}  // namespace

std::string inner_port(const model::Port& port, const StringMap& inner_ports) {
  const std::string* mapped = lookup(inner_ports, port.label);
  return mapped != nullptr ? *mapped : std::to_string(port.to > 0 ? port.to : port.value);
}

Environment::Environment(const StartRun& run, Surroundings surroundings)
    : node_(run.node), variables_(std::move(surroundings.inherited)) {
  static const model::Task kNoTask;
  const model::Assignment& alloc = run.assignment;
  const model::Job& job = *run.job;
  const model::Group& group = *job.find_group(alloc.group);
  const model::Task& task = run.task.empty() ? kNoTask : run.spec();
  set("NOMAD_ALLOC_ID", alloc.id.text());
  set("NOMAD_SHORT_ALLOC_ID", alloc.id.short_text());
  set("NOMAD_ALLOC_NAME", model::alloc_name(job.id, group.name, alloc.index));
  set("NOMAD_ALLOC_INDEX", std::to_string(alloc.index));
  set("NOMAD_TASK_NAME", task.name);
  set("NOMAD_GROUP_NAME", group.name);
  set("NOMAD_JOB_ID", job.id);
  set("NOMAD_JOB_NAME", job.name);
  if (!job.parent_id.empty()) set("NOMAD_JOB_PARENT_ID", job.parent_id);
  set("NOMAD_NAMESPACE", job.namespace_);
  set("NOMAD_REGION", node_->region);
  set("NOMAD_DC", node_->datacenter);
  for (const auto& [name, folder] : surroundings.folders) set(name, folder);
  if (!run.task.empty())
    set_limits(task.resources, alloc.allotment.cores_for(group, task), alloc.allotment.may_burst);
  set_ports(alloc.allotment.ports, group, surroundings.inner_ports);
  if (job.job_set) set_role(job, alloc);
  for (const auto& [key, written] : model::merged_meta(job, group, task)) {
    const std::string name = tidy_name(interpolate(key));
    const bool is_text = std::ranges::binary_search(job.dispatched_meta_keys, key) &&
                         !task.meta.contains(key) && !group.meta.contains(key);
    const std::string value = is_text ? written : interpolate(written);
    set("NOMAD_META_" + ascii_upper(name), value);
    set("NOMAD_META_" + name, value);
  }
  // All are interpolated before any is set, so their order does not matter.
  for (const auto& [name, value] : interpolate(task.env)) set(name, value);
}

void Environment::set_role(const model::Job& job, const model::Assignment& alloc) {
  constexpr std::size_t kSuffixLength = 5;
  const model::Role& role = *job.job_set;
  const int number = model::member_number(job, alloc.group, alloc.index);
  set("DROVER_JOBSET", role.name);
  set("DROVER_ATTEMPT", std::to_string(role.attempt));
  set("DROVER_RANK", std::to_string(role.in_set.first_rank + number));
  set("DROVER_WORLD_SIZE", std::to_string(role.in_set.members));
  set("DROVER_GROUP_RANK", std::to_string(role.in_group.first_rank + number));
  set("DROVER_GROUP_SIZE", std::to_string(role.in_group.members));
  if (!role.coordinator.empty()) set("DROVER_COORDINATOR", role.coordinator);
  if (!alloc.coordinator.address.empty()) set("DROVER_COORDINATOR_ADDR", alloc.coordinator.address);
  for (const model::Port& port : alloc.coordinator.ports)
    set("DROVER_COORDINATOR_PORT_" + tidy_name(port.label), std::to_string(port.value));
  set_facts_ = model::labels_of(role, job.namespace_);
  const std::string host = fmt::format("{}-{}", job.id, number);
  set_facts_.insert({{"hostname", as_host_name(host)},
                     {"pod-name", host + "-" + alloc.id.text().substr(0, kSuffixLength)},
                     {"address", node_->address},
                     {"dollar", "$"}});  // For a manifest's own "${", which is only text.
}

void Environment::set_limits(const model::Resources& resources, const std::vector<int>& cores,
                             bool may_burst) {
  set("NOMAD_CPU_LIMIT", std::to_string(resources.cpu + (std::ssize(cores) * node_->mhz_per_core)));
  set("NOMAD_MEMORY_LIMIT", std::to_string(resources.memory_mb));
  if (!cores.empty()) set("NOMAD_CPU_CORES", fmt::format("{}", fmt::join(cores, ",")));
  if (may_burst && resources.memory_max_mb != 0)
    set("NOMAD_MEMORY_MAX_LIMIT", std::to_string(resources.memory_max_mb));
}

void Environment::set_ports(const std::vector<model::Port>& ports, const model::Group& group,
                            const StringMap& inner_ports) {
  const std::string& ip = node_->address;
  for (const model::Port& port : ports) {
    const std::string label = tidy_name(port.label);
    const std::string address =
        fmt::format("{}:{}", contains(ip, ":") ? "[" + ip + "]" : ip, port.value);
    const std::string inner = inner_port(port, inner_ports);
    set("NOMAD_PORT_" + label, inner);
    set("NOMAD_ALLOC_PORT_" + label, inner);
    set("NOMAD_HOST_PORT_" + label, std::to_string(port.value));
    set("NOMAD_IP_" + label, ip);
    set("NOMAD_HOST_IP_" + label, ip);
    set("NOMAD_ADDR_" + label, address);
    set("NOMAD_HOST_ADDR_" + label, address);
    for (const model::Task& task : group.tasks) {  // A task's own port also goes by its name.
      if (std::ranges::count(model::ports_of(task.resources.networks), port.label,
                             &model::Port::label) == 0)
        continue;
      const std::string name = tidy_name(task.name) + "_" + label;
      set("NOMAD_PORT_" + name, std::to_string(port.value));
      set("NOMAD_IP_" + name, ip);
      set("NOMAD_ADDR_" + name, address);
    }
  }
}

Status Environment::add_file(std::string_view text) {
  static const RE2 kLine(
      R"((?:export\s+)?([A-Za-z_][\w./]*)\s*=\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^"'#][^#]*?|)\s*(?:#.*)?)");
  std::size_t number = 0;
  for (const std::string& line : split(text, "\n")) {
    ++number;
    const std::string content(trim(line));
    if (content.empty() || content.starts_with('#')) continue;
    std::string name;
    std::string value;
    if (!RE2::FullMatch(content, kLine, &name, &value))
      return invalid("line {} is not KEY=VALUE", number);
    set(name, unquoted(value));
    from_files_.insert(name);
  }
  return {};
}

Secrets Environment::secrets_named_in(std::string_view text) const {
  Secrets secrets;
  for (const std::string& name : from_files_) {
    if (contains(text, name)) secrets.add("${" + name + "}", variables_.at(name));
  }
  return secrets;
}

Secrets Environment::all_secrets() const {
  Secrets secrets;
  for (const std::string& name : from_files_) secrets.add("${" + name + "}", variables_.at(name));
  return secrets;
}

std::optional<std::string> Environment::find(std::string_view name) const {
  if (const std::string* value = lookup(variables_, name)) return *value;
  if (name.starts_with("NOMAD_")) {
    if (const std::string* value = lookup(variables_, tidy_name(std::string(name)))) return *value;
  }
  constexpr std::string_view kOfSet = "jobset.";
  if (name.starts_with(kOfSet)) {
    if (const std::string* value = lookup(set_facts_, name.substr(kOfSet.size()))) return *value;
  }
  return node_->property(name);
}

std::string Environment::interpolate(std::string_view text) const {
  constexpr std::size_t kLongest = 1U << 20U;  // More than the kernel lets a process be given.
  std::string result;
  for (std::size_t close = 0; (close = text.find('}')) != std::string::npos &&
                              result.size() < kLongest && filled_in_ <= kMostFilledIn;) {
    const std::string_view head = text.substr(0, close);
    const std::size_t open = head.rfind("${");
    const auto value =
        open == std::string::npos ? std::nullopt : find(plain_reference(head.substr(open + 2)));
    if (value) filled_in_ += value->size();
    result +=
        value ? std::string(head.substr(0, open)) + *value : std::string(text.substr(0, close + 1));
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

Status Environment::check_growth() const {
  if (filled_in_ <= kMostFilledIn) return {};
  return invalid("what its ${{...}} references stand for exceeds the limit of {} MiB",
                 kMostFilledIn >> 20U);
}

Strings Environment::interpolate(Strings texts) const {
  for (std::string& text : texts) text = interpolate(text);
  return texts;
}

StringMap Environment::interpolate(const StringMap& entries) const {
  StringMap filled;
  for (const auto& [name, value] : entries) filled[interpolate(name)] = interpolate(value);
  return filled;
}

}  // namespace drover::node
