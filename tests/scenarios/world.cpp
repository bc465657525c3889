#include "scenarios/world.h"

#include "base/check.h"
#include "protocol/stored.h"

namespace drover::testing {
namespace {

constexpr Instant kBeginning(1'000'000s);

void commit(const protocol::Batch& batch, protocol::Rows& rows) {
  for (const auto& [key, value] : batch) {
    rows.erase(key);
    if (value) rows[key] = *value;
  }
}

}  // namespace

World::World()
    : now_(kBeginning),
      node_{.id = {1, 1},
            .name = "n1",
            .datacenter = "dc1",
            .node_pool = "default",
            .drivers = {"raw_exec"},
            .total = {1000, 10'000, 100'000}},
      machine_([this](const std::string& line) { say(line); }) {}

void World::say(const std::string& line) {
  transcript_ += fmt::format(
      "t={} {}\n",
      format_duration(std::chrono::round<std::chrono::milliseconds>(now_ - kBeginning)), line);
}

void World::start_agent() {
  cluster_ =
      std::make_unique<cluster::Cluster>(protocol::decode_cluster(server_rows_).value(), ++seed_);
  runner_ = std::make_unique<node::Runner>(node_, protocol::decode_node(node_rows_).value().records,
                                           ++seed_, node_time());
  machine_.take_news();
  for (const node::Effect& effect : runner_->take_output().effects)
    machine_.carry_out(effect, now_);
  for (const auto& [id, event] : machine_.take_news()) runner_->handle(id, event, node_time());
  tell_server(protocol::Hello{.node = node_, .reports = runner_->full_report()});
}

void World::crash_agent() {
  cluster_.reset();
  runner_.reset();
}

void World::tell_server(const protocol::NodeMessage& message) {
  const protocol::NodeMessage heard =
      protocol::decode_node_message(protocol::encode(message)).value();
  if (const auto* hello = std::get_if<protocol::Hello>(&heard)) {
    cluster_->node_connected(hello->node, hello->reports, now_);
  } else {
    cluster_->node_reported(node_.id, std::get<protocol::Reports>(heard).reports, now_);
  }
}

bool World::flush_cluster() {
  while (cluster_->needs_reconciling()) cluster_->reconcile(now_);
  const cluster::Cluster::Output output = cluster_->take_output();
  for (const auto& [serial, record] : output.changes) {
    const auto* alloc = record ? std::get_if<cluster::Ref<model::Alloc>>(&*record) : nullptr;
    const auto* end = alloc == nullptr ? nullptr : std::get_if<model::Ended>(&(*alloc)->phase);
    if (end == nullptr) continue;
    say(fmt::format("{}[{}] {}{}", cluster_->state().job((*alloc)->job)->key.id, (*alloc)->index,
                    name_of(end->outcome),
                    end->stop ? fmt::format(" by {}", name_of(end->stop->cause)) : ""));
  }
  commit(protocol::encode_changes(output.counters, output.changes), server_rows_);
  for (const auto& [node, orders] : output.orders) {
    CHECK(runner_->obey(protocol::decode_orders(protocol::encode(orders)).value(), node_time())
              .has_value());
  }
  return !output.orders.empty();
}

bool World::flush_node() {
  for (const auto& [id, event] : machine_.take_news()) runner_->handle(id, event, node_time());
  runner_->tick(node_time());
  const node::Runner::Output output = runner_->take_output();
  commit(protocol::encode_changes(protocol::BootClock{}, output), node_rows_);
  if (!output.reports.empty()) tell_server(protocol::Reports{output.reports});
  flush_cluster();
  for (const node::Effect& effect : output.effects) machine_.carry_out(effect, now_);
  return !output.changes.empty();
}

void World::settle() {
  for (int quiet_rounds = 0; quiet_rounds < 2;) {
    machine_.run_until(now_);
    const bool ordered = runner_ && flush_cluster();
    const bool acted = runner_ && flush_node();
    quiet_rounds = ordered || acted ? 0 : quiet_rounds + 1;
  }
}

void World::advance(Duration time) {
  const Instant end = now_ + time;
  while (now_ < end) {
    const Instant next = std::min(machine_.next_event().value_or(end),
                                  runner_ ? runner_->wake_at().value_or(end) : end);
    CHECK(next > now_);
    now_ = std::min(next, end);
    settle();
  }
}

}  // namespace drover::testing
