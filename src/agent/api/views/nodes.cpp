#include "agent/api/views/views.h"
#include "model/platform.h"

namespace drover::api {
namespace {

void write_capacity(JsonWriter& out, const model::Capacity& capacity,
                    const std::vector<int>& cores = {}) {
  out.object("Cpu", [&] {
    out.field("CpuShares", capacity.cpu);
    if (!cores.empty())
      out.key("ReservableCpuCores").array(cores, [&](int core) { out.value(core); });
  });
  out.object("Memory", [&] { out.field("MemoryMB", capacity.memory_mb); });
  out.object("Disk", [&] { out.field("DiskMB", capacity.disk_mb); });
}

void write_drivers(JsonWriter& out, const cluster::NodeRecord& record) {
  const model::Node& node = record.node;
  out.object("Drivers", [&] {
    for (const std::string& driver : node.drivers) {
      const std::string* trouble = lookup(node.conditions.ailing_drivers, driver);
      out.object(driver, [&] {
        out.field("Detected", trouble == nullptr || node.attributes.contains("driver." + driver))
            .field("Healthy", trouble == nullptr)
            .field("HealthDescription", trouble == nullptr ? "Healthy" : *trouble)
            .field("UpdateTime", format_instant(record.stamps.modify_time));
      });
    }
  });
}

std::string instance_of(const model::Node& node) {
  const std::string* id = lookup(node.attributes, model::kInstanceId);
  if (id == nullptr) id = lookup(node.meta, model::kInstanceId);
  return id == nullptr ? "" : *id;
}

void write_details(JsonWriter& out, const cluster::NodeRecord& record) {
  const model::Node& node = record.node;
  // With no address here, Nomad's command line sends everything through the agent that it asked.
  out.field("HTTPAddr", "")
      .field("Attributes", node.attributes)
      .field("Meta", node.meta)
      .field("MaxKillTimeout", node.max_kill_timeout)
      .field("StatusUpdatedAt", std::chrono::floor<std::chrono::seconds>(record.stamps.modify_time)
                                    .time_since_epoch()
                                    .count());
  out.object("HostVolumes", [&] {
    for (const auto& [name, volume] : node.host_volumes) {
      out.object(name, [&] {
        out.field("Name", name).field("Path", volume.path).field("ReadOnly", volume.read_only);
      });
    }
  });
  out.key("Events").array(record.events, [&](const cluster::NodeEvent& event) {
    out.object([&] {
      out.field("Message", event.message)
          .field("Subsystem", "Cluster")
          .field("Timestamp", format_instant(event.time));
    });
  });
}

}  // namespace

std::string node_receipt(model::Index index) {
  return json_object([&](JsonWriter& out) {
    out.field("EvalIDs", nullptr).field("NodeModifyIndex", index).field("Index", index);
  });
}

void write_scope(JsonWriter& out, const cluster::Scope& scope) {
  out.object([&] {
    out.field("Name", scope.name)
        .field("Description", scope.description)
        .field("Meta", scope.meta)
        .field("CreateIndex", scope.stamps.create_index)
        .field("ModifyIndex", scope.stamps.modify_index);
  });
}

void write_node(JsonWriter& out, const cluster::NodeRecord& record, bool whole) {
  const model::Node& node = record.node;
  out.object([&] {
    out.field("ID", node.id)
        .field("Name", node.name)
        .field("Address", node.address)
        .field("Datacenter", node.datacenter)
        .field("NodeClass", node.node_class)
        .field("NodePool", node.node_pool)
        .field("Version", node.property("attr.nomad.version").value_or(""))
        .field("Status", record.down_since ? "down" : "ready")
        .field("StatusDescription", record.down_since ? "" : node.conditions.unfit)
        .field("Zone", node.zone())
        .field("InstanceID", instance_of(node))
        .field("SchedulingEligibility", record.eligible ? "eligible" : "ineligible")
        .field("CreateIndex", record.stamps.create_index)
        .field("ModifyIndex", record.stamps.modify_index);
    write_drain(out, record);
    out.key("Taints").array(record.taints, [&](const model::Taint& taint) {
      out.object([&] {
        out.field("Key", taint.key)
            .field("Value", taint.value)
            .field("Effect", taint.effect)
            .field("TimeAdded", taint.time_added);
      });
    });
    write_drivers(out, record);
    out.object("NodeResources", [&] {
      write_capacity(out, node.total, node.cores);
      out.field("MinDynamicPort", node.min_dynamic_port)
          .field("MaxDynamicPort", node.max_dynamic_port);
    });
    out.object("ReservedResources", [&] {
      write_capacity(out, node.reserved);
      out.object("Networks", [&] { out.field("ReservedHostPorts", node.reserved_ports); });
    });
    if (whole) write_details(out, record);
  });
}

}  // namespace drover::api
