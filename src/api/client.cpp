// Routes that act on this agent's own node and its tasks.

#include "api/routes.h"
#include "client/usage.h"
#include "os/system.h"

namespace drover::api {
namespace {

client::Client::Done acknowledge(Call& call) {
  return [self = call.shared_from_this()](const Status& status) {
    status ? self->reply("{}") : self->refuse(status.error());
  };
}

Status restart_alloc(Call& call) {
  const Uuid id = TRY(local_alloc(call))->assignment.id;
  const Json body = TRY(call.body());
  const std::string task = text_at(body, "TaskName");
  if (!task.empty() && flag_at(body, "AllTasks"))
    return invalid("give a TaskName or AllTasks, not both");
  call.agent().client->restart(id, task, flag_at(body, "AllTasks"), acknowledge(call));
  return {};
}

Status signal_alloc(Call& call) {
  const Uuid id = TRY(local_alloc(call))->assignment.id;
  const Json body = TRY(call.body());
  const std::string signal = text_at(body, "Signal");
  call.agent().client->signal(id, text_at(body, "Task"), signal.empty() ? "SIGKILL" : signal,
                              acknowledge(call));
  return {};
}

// A job with checks is refused, so an allocation has none.
Status read_checks(Call& call) {
  TRY(local_alloc(call));
  call.reply("{}");
  return {};
}

double mhz_per_core(const model::Node& node) {
  return parse_integer<int>(node.property("attr.cpu.frequency").value_or("")).value_or(0);
}

Json usage_json(const client::Usage& usage, double mhz) {
  return {{"CpuStats",
           {{"Percent", usage.cores * 100},
            {"TotalTicks", usage.cores * mhz},
            {"Measured", JsonArray{"Percent"}}}},
          {"MemoryStats", {{"RSS", usage.memory_bytes}, {"Measured", JsonArray{"RSS"}}}}};
}

void reply_from_worker(Call& call, std::function<Json()> measure) {
  call.agent().worker.run(
      [measure = std::move(measure)] { return to_text(measure()); },
      [self = call.shared_from_this()](std::string json) { self->reply(std::move(json)); });
}

Status read_alloc_usage(Call& call) {
  const node::Alloc* alloc = TRY(local_alloc(call));
  const client::Client& client = *call.agent().client;
  reply_from_worker(
      call, [shims = client.shims_of(*alloc), mhz = mhz_per_core(client.node())]() -> Json {
        const std::int64_t now = os::wall_time().time_since_epoch().count();
        client::Usage total;
        JsonObject tasks;
        for (const auto& [name, usage] : client::measure_tasks(shims)) {
          total = {total.cores + usage.cores, total.memory_bytes + usage.memory_bytes};
          tasks[name] = {{"ResourceUsage", usage_json(usage, mhz)}, {"Timestamp", now}};
        }
        return {{"ResourceUsage", usage_json(total, mhz)},
                {"Tasks", std::move(tasks)},
                {"Timestamp", now}};
      });
  return {};
}

Status read_host_usage(Call& call) {
  const client::Client* client = call.agent().client;
  if (client == nullptr ||
      call.parameter("node_id", client->node().id.text()) != client->node().id.text()) {
    return not_found("node not found on this agent");
  }
  reply_from_worker(call, [root = client->alloc_root(), node = client->node()]() -> Json {
    const client::HostUsage host = client::measure_host(root);
    const Json disk{{"Device", node.property("attr.unique.storage.volume").value_or("")},
                    {"Size", host.disk.capacity},
                    {"Used", host.disk.capacity - host.disk.free},
                    {"Available", host.disk.available}};
    return {{"CPUTicksConsumed", host.used.cores * mhz_per_core(node)},
            {"Memory",
             {{"Total", host.memory_total},
              {"Used", host.used.memory_bytes},
              {"Available", host.memory_total - host.used.memory_bytes}}},
            {"AllocDirStats", disk},
            {"DiskStats", JsonArray(1, disk)},
            {"Uptime", host.uptime / 1s},
            {"Timestamp", os::wall_time().time_since_epoch().count()}};
  });
  return {};
}

}  // namespace

Result<const node::Alloc*> local_alloc(const Call& call) {
  const Uuid id = TRY(call.subject_id());
  const node::Alloc* alloc =
      call.agent().client == nullptr ? nullptr : call.agent().client->find(id);
  if (alloc == nullptr) return not_found("Unknown allocation {}", quote(call.subject()));
  return alloc;
}

Routes client_routes() {
  using enum Verb;
  return {{kWrite, "/v1/client/allocation/*/restart", restart_alloc},
          {kWrite, "/v1/client/allocation/*/signal", signal_alloc},
          {kRead, "/v1/client/allocation/*/checks", read_checks},
          {kRead, "/v1/client/allocation/*/stats", read_alloc_usage},
          {kRead, "/v1/client/stats", read_host_usage}};
}

}  // namespace drover::api
