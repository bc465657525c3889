#include "agent/api/views/views.h"
#include "model/platform.h"

namespace drover::api {
namespace {

StringMap attributes_of_driver(const model::Node& node, const std::string& driver) {
  StringMap found;
  const std::string name = "driver." + driver;
  for (auto each = node.attributes.lower_bound(name);
       each != node.attributes.end() && each->first.starts_with(name); ++each) {
    if (each->first == name || each->first[name.size()] == '.') found.insert(*each);
  }
  // A constraint compares it with "1", and this list has it as a flag.
  if (found.contains(name)) found[name] = "true";
  return found;
}

Keyed<types::Driver> drivers_view(const cluster::NodeRecord& record) {
  const model::Node& node = record.node;
  return views_of(node.drivers, [&](const std::string& driver) -> Named<types::Driver> {
    const std::string* trouble = lookup(node.conditions.ailing_drivers, driver);
    return {driver,
            {.Detected = trouble == nullptr || node.attributes.contains("driver." + driver),
             .Healthy = trouble == nullptr,
             .HealthDescription = trouble == nullptr ? "Healthy" : *trouble,
             .UpdateTime = record.stamps.modify_time,
             .Attributes = attributes_of_driver(node, driver)}};
  });
}

std::string instance_of(const model::Node& node) {
  const std::string* id = lookup(node.attributes, model::kInstanceId);
  if (id == nullptr) id = lookup(node.meta, model::kInstanceId);
  return id == nullptr ? "" : *id;
}

void add_drain(const cluster::NodeRecord& record, types::NodeStub& view) {
  view.Drain = record.is_draining();
  if (record.termination)
    view.TerminationNotice =
        types::TerminationNotice{record.termination->notice.cause, record.termination->deadline()};
  if (!record.drain) return;
  const cluster::Drain& drain = *record.drain;
  view.LastDrain = {.Status = std::string(name_of(drain.status)),
                    .StartedAt = drain.started_at,
                    .UpdatedAt = drain.updated_at,
                    .Meta = drain.spec.meta};
  if (!record.is_draining()) return;
  view.DrainStrategy = {.Deadline = drain.spec.deadline,
                        .IgnoreSystemJobs = drain.spec.ignore_system_jobs,
                        .Force = drain.spec.is_forced(),
                        .StartedAt = drain.started_at,
                        .ForceDeadline = drain.empty_by};
}

}  // namespace

types::Scope scope_view(const cluster::Scope& scope) {
  return {scope.name, scope.description, scope.meta, scope.stamps.create_index,
          scope.stamps.modify_index};
}

types::NodeStub node_stub_view(const cluster::NodeRecord& record) {
  const model::Node& node = record.node;
  types::NodeStub view{.ID = node.id.text(),
                       .Name = node.name,
                       .Address = node.address,
                       .Datacenter = node.datacenter,
                       .NodeClass = node.node_class,
                       .NodePool = node.node_pool,
                       .Version = std::string(node.property("attr.nomad.version").value_or("")),
                       .Status = record.down_since ? "down" : "ready",
                       .StatusDescription = record.down_since ? "" : node.conditions.unfit,
                       .Zone = node.zone(),
                       .InstanceID = instance_of(node),
                       .SchedulingEligibility = record.eligible ? "eligible" : "ineligible",
                       .CreateIndex = record.stamps.create_index,
                       .ModifyIndex = record.stamps.modify_index,
                       .Drivers = drivers_view(record),
                       .NodeResources = {{node.total.cpu},
                                         {node.total.memory_mb},
                                         {node.total.disk_mb},
                                         node.min_dynamic_port,
                                         node.max_dynamic_port},
                       .ReservedResources = {{node.reserved.cpu},
                                             {node.reserved.memory_mb},
                                             {node.reserved.disk_mb},
                                             {node.reserved_ports}}};
  view.NodeResources.Cpu.TotalCpuCores =
      parse_integer<int>(node.property("attr.cpu.numcores").value_or("")).value_or(0);
  if (!node.cores.empty()) view.NodeResources.Cpu.ReservableCpuCores = node.cores;
  for (const model::Taint& taint : record.taints)
    view.Taints.push_back({taint.key, taint.value, taint.effect, taint.time_added});
  add_drain(record, view);
  return view;
}

types::Node node_view(const cluster::NodeRecord& record) {
  const model::Node& node = record.node;
  types::Node view{node_stub_view(record)};
  view.Attributes = node.attributes;
  view.Meta = node.meta;
  view.MaxKillTimeout = node.max_kill_timeout;
  view.StatusUpdatedAt = record.stamps.modify_time.time_since_epoch() / 1s;
  for (const auto& [name, volume] : node.host_volumes)
    view.HostVolumes.push_back({name, {name, volume.path, volume.read_only}});
  for (const auto& [name, network] : node.host_networks)
    view.HostNetworks.push_back(
        {name, {name, network.address, network.cidr, network.interface, network.reserved_ports}});
  view.NetworkModes = node.conditions.networks;
  view.ClusterSubnet = node.cluster_subnet;
  for (const cluster::NodeEvent& event : record.events)
    view.Events.push_back({event.message, "Cluster", event.time});
  return view;
}

}  // namespace drover::api
