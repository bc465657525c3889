#include "agent/fleet.h"

#include <algorithm>
#include <csignal>

#include "agent/client/node_shell.h"
#include "base/overloaded.h"
#include "core/node/credentials/deliveries.h"
#include "formats/drivers/registry.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::agent {
namespace {

// A fake node stores nothing, so its durability gate is always open.
class FakeNode final : public client::NodeShell {
 public:
  FakeNode(net::Loop& loop, Uplink uplink, model::Node node, const FleetConfig& config)
      : NodeShell(loop, std::move(uplink)), loop_(loop), run_for_(config.run_for) {
    const std::string secret = Uuid{os::random_seed(), os::random_seed()}.text();
    host_node({{std::move(node), 0}, secret, {config.server.text()}, config.join_token}, {}, gate_);
    host().start();
  }

 private:
  [[nodiscard]] Now now() const override {
    return {Instant(os::time_since_boot()), os::wall_time()};
  }
  void store(const node::Runner::Output&) override {}

  void carry_out(const node::Effect& effect) override {
    match(
        effect, [&](const node::StartRun& order) { start(order); },
        [&](const node::StopRun& order) {
          exit_after(order.id, order.timetable.signal_at - now().steady);
        },
        [&](const node::SetUp& order) {
          loop_.post([this, id = order.assignment.id, made = node::StageMade{order.stages.back()}] {
            host().hear(id, made);
          });
        },
        [&](const node::RunChecks& order) { loop_.post([this, order] { pass(order); }); },
        [&](const node::AskAddresses& order) {
          loop_.post([this, id = order.id] {
            host().change(
                [&](node::Runner& runner, Now now) { runner.note_driver_addresses(id, {}, now); });
          });
        },
        [&](const node::Render& order) {
          loop_.post([this, run = order.run] { pretend_to_render(run); });
        },
        [](const auto&) {});
  }

  void pass(const node::RunChecks& order) {
    for (const node::RunChecks::Item& item : order.checks) {
      for (int i = 0; i < std::clamp(item.probe->check.success_before_passing, 1, 1000); ++i)
        host().hear(item.id, {node::CheckStatus::kPassing});
    }
  }

  void pretend_to_render(const node::StartRun& order) {
    node::Rendered news{order.task};
    for (std::size_t i = 0; i < node::count_renderings(order.spec()); ++i) news.attempts[i] = {};
    host().hear(order.id.alloc, news);
  }

  void start(const node::StartRun& order) {
    loop_.post([this, id = order.id] { host().hear(id, node::RunStarted{}); });
    const model::Task& task = order.spec();
    if (task.is_sidecar()) return;
    if (task.lifecycle) exit_after(order.id, 0s);
    if (!task.lifecycle && order.job->is_batch() && run_for_) exit_after(order.id, *run_for_);
  }

  void exit_after(node::RunId id, Duration delay) {
    loop_.after(delay, [this, id] { host().hear(id, node::RunExited{0, 0, now().steady}); });
  }

  net::Loop& loop_;
  std::optional<Duration> run_for_;
  durable::Gate gate_;
};

model::Node describe(const FleetConfig& config, int number) {
  model::Node node = config.node;
  node.id = {os::random_seed(), os::random_seed()};
  node.name += fmt::format("-{}", number);
  node.datacenter = config.datacenters[number % config.datacenters.size()];
  for (auto& [key, value] : node.meta) value = replace_all(value, "{n}", std::to_string(number));
  node.address = "127.0.0.1";
  node.bridge_subnets = {"172.26.64.0/20"};
  for (const std::string_view mode : {model::kNoNetwork, model::kBridge, model::kClusterNetwork})
    node.conditions.networks.emplace(mode, "");
  for (const formats::DriverTraits& driver : formats::all_drivers())
    node.drivers.emplace_back(driver.name);
  node.attributes = {{"kernel.name", "linux"},           {"cpu.arch", "amd64"},
                     {"unique.hostname", node.name},     {"nomad.version", DROVER_NOMAD_VERSION},
                     {"drover.version", DROVER_VERSION}, {"vault.version", "1.0.0"}};
  for (const std::string& driver : node.drivers) node.attributes["driver." + driver] = "1";
  constexpr int kMhzPerCore = 1000;
  constexpr std::int64_t kMostCores = 256;
  node.mhz_per_core = kMhzPerCore;
  for (int core = 0; core < std::min(node.total.cpu / kMhzPerCore, kMostCores); ++core)
    node.cores.push_back(core);
  return node;
}

void refuse(const net::Request&, const std::shared_ptr<net::Exchange>& exchange) {
  exchange->reply(
      {404, {{"Content-Type", "text/plain"}}, "a fleet's node has no files or processes"});
}

}  // namespace

Status run_fleet(const FleetConfig& config) {
  TRY(model::check_node(describe(config, 0)));
  os::raise_open_file_limit();
  std::signal(SIGPIPE, SIG_IGN);
  net::Loop loop;
  for (const int signal : {SIGINT, SIGTERM}) loop.on_signal(signal, [&loop] { loop.stop(); });

  int welcomes = 0;
  std::string trouble;
  const client::NodeShell::Uplink uplink{
      [&](const std::string& server) {
        return net::dial_channel(loop, net::parse_endpoint(server, 0).value_or(config.server),
                                 config.tls, protocol::kMaxServerMessageSize);
      },
      refuse,
      [&](const std::string& server, const Status& status) {
        if (status && ++welcomes == config.count)
          log::info("{} nodes have joined {}", config.count, server);
        if (!status && std::exchange(trouble, status.error().message) != status.error().message)
          log::warn("no connection to the server at {}: {}", server, trouble);
      }};
  std::vector<std::unique_ptr<FakeNode>> nodes;
  // Nodes join in batches, so that they do not overflow the server's queue of new connections.
  const std::function<void()> add_some = [&] {
    constexpr int kJoiningAtOnce = 500;
    while (std::ssize(nodes) < std::min(config.count, welcomes + kJoiningAtOnce))
      nodes.push_back(std::make_unique<FakeNode>(
          loop, uplink, describe(config, static_cast<int>(nodes.size())), config));
    if (std::ssize(nodes) < config.count) loop.after(5ms, add_some);
  };
  add_some();
  loop.run();
  return {};
}

}  // namespace drover::agent
