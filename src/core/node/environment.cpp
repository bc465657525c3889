#include "core/node/environment.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/subnet.h"
#include "core/node/env_file.h"
#include "formats/config_text.h"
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
  const std::string name = replace_all(replace_all(reference, "[\"", "."), "\"]", "");
  return reference.starts_with("env[") ? name.substr(4) : name;
}

std::string address_of(const std::string& ip, const model::Port& port) {
  return with_port(ip, std::to_string(port.value));
}

// Keeps the end of a long name, which tells pods apart. Only a plain Job's names can be too long.
std::string as_host_name(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  return std::string(trim(name.substr(name.size() - std::min(name.size(), kLongest)), "-."));
}

std::string as_it_is_set(const std::string& name) {
  return name.starts_with("NOMAD_") ? tidy_name(name) : name;
}

}  // namespace

std::string inner_port(const model::Port& port, const StringMap& inner_ports) {
  const std::string* mapped = lookup(inner_ports, port.label);
  return mapped != nullptr ? *mapped : std::to_string(port.inner());
}

Environment::Environment(const StartRun& run, Surroundings surroundings, Credentials credentials)
    : node_(run.node) {
  static const model::Task kNoTask;
  const model::Assignment& alloc = run.assignment;
  const model::Job& job = *run.job;
  const model::Group& group = *job.find_group(alloc.group);
  const model::Task& task = run.task.empty() ? kNoTask : run.spec();
  set("NOMAD_ALLOC_ID", alloc.id.text());
  set("NOMAD_SHORT_ALLOC_ID", alloc.id.short_text());
  set("NOMAD_ALLOC_NAME", model::alloc_name(job.id, group.name, alloc.index));
  set("NOMAD_ALLOC_INDEX", std::to_string(alloc.index));
  if (!run.task.empty()) set("NOMAD_TASK_NAME", task.name);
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
  set_task_ports(alloc.allotment.ports, group, task, surroundings.inner_ports);
  set_own_network(run, group.network());
  if (job.job_set) set_role(job, alloc, run.reachable_address());
  has_config_escapes_ = !job.job_set;  // A manifest's text stays as it was written.
  set_meta(job, group, task);
  set_credentials(std::move(credentials));
  variables_.merge(surroundings.inherited);
  std::vector<Setting> settings;
  settings.reserve(task.env.size());
  for (const auto& [name, value] : task.env) settings.push_back({{name}, value});
  set_all(settings);
}

Strings Environment::Setting::references() const {
  return is_literal ? Strings{} : references_in(value);
}

// A setting is filled in after those that it refers to. In a circle, and where it refers to itself,
// a name has the value that it had before.
void Environment::set_all(const std::vector<Setting>& settings) {
  std::map<std::string, std::size_t> by_name;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    for (const std::string& name : settings[i].names) by_name[name] = i;
  }
  std::vector<bool> is_met(settings.size());
  // Each setting on the path comes with the references that are yet to be followed.
  std::vector<std::pair<const Setting*, Strings>> path;
  const auto meet = [&](std::size_t i) {
    if (is_met[i]) return;
    is_met[i] = true;
    path.emplace_back(&settings[i], settings[i].references());
  };
  for (std::size_t i = 0; i < settings.size(); ++i) {
    for (meet(i); !path.empty();) {
      if (auto& [setting, references] = path.back(); references.empty()) {
        const std::string value =
            setting->is_literal ? setting->value : interpolate(setting->value);
        for (const std::string& name : setting->names) set(name, value);
        path.pop_back();
      } else {
        const std::size_t* other = lookup(by_name, as_it_is_set(references.back()));
        references.pop_back();
        if (other != nullptr) meet(*other);
      }
    }
  }
}

void Environment::set_credentials(Credentials credentials) {
  credentials_ = std::move(credentials);
  for (const auto& [name, token] : credentials_.tokens) {
    set(name, token);
    if (const std::string* folder = lookup(variables_, "NOMAD_SECRETS_DIR");
        folder != nullptr && name.starts_with("NOMAD_"))
      set("NOMAD_UNIX_ADDR", fmt::format("unix://{}/{}", *folder, kTaskApiSocket));
  }
  if (credentials_.tokens.contains("VAULT_TOKEN") && !credentials_.vault_namespace.empty())
    set("VAULT_NAMESPACE", credentials_.vault_namespace);
}

void Environment::set_meta(const model::Job& job, const model::Group& group,
                           const model::Task& task) {
  std::vector<Setting> settings;
  for (const auto& [key, value] : model::merged_meta(job, group, task)) {
    const auto name_for = [&](const std::string& spelling) {
      return "NOMAD_META_" + tidy_name(interpolate(spelling));
    };
    const bool is_dispatched = std::ranges::binary_search(job.dispatched_meta_keys, key) &&
                               !task.meta.contains(key) && !group.meta.contains(key);
    settings.push_back({{name_for(ascii_upper(key)), name_for(key)}, value, is_dispatched});
  }
  set_all(settings);
}

void Environment::set_role(const model::Job& job, const model::Assignment& alloc,
                           const std::string& address) {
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
                     {"address", address},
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
  const std::vector<model::Port> shared = model::ports_of(group.networks);
  for (const model::Port& port : ports) {
    if (std::ranges::count(shared, port.label, &model::Port::label) == 0) continue;
    const std::string label = tidy_name(port.label);
    const std::string& ip = node_->address_of(port);
    const std::string inner = inner_port(port, inner_ports);
    set("NOMAD_PORT_" + label, inner);
    set("NOMAD_ALLOC_PORT_" + label, inner);
    set("NOMAD_HOST_PORT_" + label, std::to_string(port.value));
    set("NOMAD_IP_" + label, ip);
    set("NOMAD_HOST_IP_" + label, ip);
    set("NOMAD_ADDR_" + label, address_of(ip, port));
    set("NOMAD_HOST_ADDR_" + label, address_of(ip, port));
    // Nomad leaves the label as it is in these three.
    for (const std::string prefix : {"NOMAD_ALLOC_PORT_", "NOMAD_HOST_IP_", "NOMAD_HOST_ADDR_"})
      set(prefix + port.label, variables_.at(prefix + label));
  }
}

void Environment::set_own_network(const StartRun& run, const model::Network& network) {
  const std::string ip = first_address(run.addresses);
  if (ip.empty()) return;
  if (network.mode == model::kClusterNetwork) set("DROVER_ALLOC_IP", ip);
  for (const model::Port& port : network.inner_ports) {
    const std::string label = tidy_name(port.label);
    set("NOMAD_PORT_" + label, std::to_string(port.inner()));
    set("NOMAD_IP_" + label, ip);
    set("NOMAD_ADDR_" + label, address_of(ip, port));
  }
  for (const model::Port& port : run.assignment.allotment.ports) {
    for (const std::string& label : {port.label, tidy_name(port.label)}) {
      set("NOMAD_ALLOC_INTERFACE_" + label, std::string(model::kAllocInterface));
      set("NOMAD_ALLOC_IP_" + label, ip);
      set("NOMAD_ALLOC_ADDR_" + label, with_port(ip, std::to_string(port.inner())));
    }
  }
}

// The ports in tasks' own `network` blocks, which are the older way. Another task's go by its name.
void Environment::set_task_ports(const std::vector<model::Port>& ports, const model::Group& group,
                                 const model::Task& own, const StringMap& inner_ports) {
  for (const model::Task& task : group.tasks) {
    for (const model::Port& asked : model::ports_of(task.resources.networks)) {
      const auto port = std::ranges::find(ports, asked.label, &model::Port::label);
      if (port == ports.end()) continue;
      const std::string& ip = node_->address_of(*port);
      const std::string name =
          tidy_name(&task == &own ? port->label : task.name + "_" + port->label);
      set("NOMAD_PORT_" + name,
          &task == &own ? inner_port(*port, inner_ports) : std::to_string(port->value));
      set("NOMAD_IP_" + name, ip);
      set("NOMAD_ADDR_" + name, address_of(ip, *port));
      if (&task != &own) continue;
      set((contains(ip, ":") ? "NOMAD_IPv6_" : "NOMAD_IPv4_") + name, ip);
      set("NOMAD_HOST_PORT_" + name, std::to_string(port->value));
    }
  }
  for (const auto& [label, inner] : inner_ports) set("NOMAD_PORT_" + tidy_name(label), inner);
}

Status Environment::add_file(std::string_view text) {
  for (auto& [name, value] : TRY(parse_env_file(text))) {
    set(name, std::move(value));
    from_files_.insert(name);
  }
  return {};
}

StringMap Environment::values_from_files(const std::set<std::string>& names) const {
  StringMap values;
  for (const std::string& name : names)
    values[name] = from_files_.contains(name) ? variables_.at(name) : "${" + name + "}";
  return values;
}

Secrets Environment::secrets_named_in(std::string_view text) const {
  Secrets secrets;
  for (const std::string& name : from_files_) {
    if (contains(text, name)) secrets.add("${" + name + "}", variables_.at(name));
  }
  for (const auto& [name, token] : credentials_.tokens) {
    if (contains(text, name)) secrets.add("${" + name + "}", token);
  }
  // Any variable may have been made from these.
  for (const auto& [name, value] : credentials_.secrets) secrets.add("${" + name + "}", value);
  return secrets;
}

Secrets Environment::all_secrets() const {
  return secrets_named_in(join({from_files_.begin(), from_files_.end()}, " ") + " " +
                          join(keys_of(credentials_.tokens), " "));
}

std::optional<std::string> Environment::find(std::string_view name) const {
  if (const std::string* value = lookup(variables_, name)) return *value;
  if (const std::string* value = lookup(credentials_.secrets, name)) return *value;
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

// Where Nomad would fail the task, a plain reference is still filled in, and the rest is left as it
// is, for a shell to expand.
std::string Environment::interpolate_config(std::string_view text) const {
  if (!has_config_escapes_) return interpolate(text);
  Strings parts = split(text, "$${");
  bool has_more = false;
  for (std::string& part : parts) {
    has_more = has_more || contains(replace_all(part, "%%{", ""), "%{") ||
               std::ranges::any_of(references_in(part),
                                   [&](const std::string& name) { return !find(name); });
    part = interpolate(replace_all(part, "%%{", "%{"));
  }
  if (has_more && filled_in_ <= kMostFilledIn) {
    filled_in_ += kMostFilledIn / 1000;  // An evaluation is slow, however little it gives.
    if (auto evaluated = formats::evaluate_config_text(text, variables_, node_->properties())) {
      filled_in_ += evaluated->size();
      return *std::move(evaluated);
    }
  }
  return join(parts, "${");
}

Status Environment::check_growth() const {
  if (filled_in_ <= kMostFilledIn) return {};
  return invalid("what its ${{...}} references stand for exceeds the limit of {} MiB",
                 kMostFilledIn >> 20U);
}

Status Environment::check_secrets_in(std::string_view text) const {
  Status status;
  fill_in_references(replace_all(text, "$${", ""), [&](std::string_view name) {
    if (name.starts_with("secret.") && !find(name))
      status = invalid("no secret block has given ${{{}}}", name);
    return "";
  });
  return status;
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

Strings references_in(std::string_view text) {
  Strings names;
  for (std::size_t close = 0; (close = text.find('}')) != std::string::npos;
       text.remove_prefix(close + 1)) {
    if (const std::size_t open = text.substr(0, close).rfind("${"); open != std::string::npos)
      names.push_back(plain_reference(text.substr(open + 2, close - open - 2)));
  }
  return names;
}

}  // namespace drover::node
