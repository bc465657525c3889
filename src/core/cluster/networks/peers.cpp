#include "core/cluster/networks/peers.h"

#include <set>

#include "base/probe.h"
#include "base/subnet.h"
#include "model/features.h"

namespace drover::cluster {

namespace {

bool uses_cluster_network(const JobVersion* version) {
  return version != nullptr &&
         std::ranges::any_of(version->spec.task_groups, [](const model::Group& group) {
           return group.network().mode == model::kClusterNetwork;
         });
}

// A purged job's records stay for a while after its last exit.
bool is_gone(const State& state, const JobRecord& job) {
  return job.purged && std::ranges::all_of(state.tallies(job.serial), [](const auto& entry) {
           return entry.second.unended() == 0;
         });
}

model::Peer peer_of(const NodeRecord* record) {
  if (record == nullptr || record->purged) return {};
  return {record->node.cluster_subnet, record->node.address};
}

class Peers final : public Module {
 public:
  void review_all(Cluster& cluster) override {
    const State& state = cluster.state();
    allowance_ = kPeersAtOnce;
    users_.clear();
    taken_.clear();
    state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
      for (const Ref<JobVersion>& version : state.versions_of(job->serial)) {
        if (uses_cluster_network(version.get()) && !is_gone(state, *job))
          users_.insert(version->serial);
      }
      return true;
    });
    for (Row row = 0; row < state.sites().size(); ++row)
      note_holder(nullptr, state.sites()[row].record.get());
  }

  void note_version(const JobVersion* before, const JobVersion* after) {
    if (after == nullptr) users_.erase(before->serial);
    if (uses_cluster_network(after)) users_.insert(after->serial);
  }

  void note_job(const State& state, const JobRecord* job) {
    if (job == nullptr || users_.empty() || !is_gone(state, *job)) return;
    for (const Ref<JobVersion>& version : state.versions_of(job->serial))
      users_.erase(version->serial);
  }

  void note_node(const NodeRecord* before, const NodeRecord* after) {
    const model::Peer old = peer_of(before);
    const model::Peer now = peer_of(after);
    if (old.subnet == now.subnet && old.address == now.address) return;
    note_holder(before, after);
    if (!is_in_use_) return;
    if (!old.subnet.empty()) changes_[old.subnet] = "";
    if (!now.subnet.empty()) changes_[now.subnet] = now.address;
  }

  void introduce(Uuid node) { owed_.insert(node); }

  // A purged node may still run, so its subnet is given out again as late as can be.
  [[nodiscard]] std::string free_subnet(const Subnet& range) const {
    const Subnet::Bits step = Subnet{0, model::kNodePrefixLength}.host_mask() + 1;
    const auto above = taken_.upper_bound(range.last());
    Subnet::Bits first =
        above == taken_.begin() ? range.first() : std::max(range.first(), *std::prev(above) + step);
    if (first > range.last()) {
      for (first = range.first(); first <= range.last() && taken_.contains(first);) first += step;
    }
    return first > range.last() ? "" : Subnet{first, model::kNodePrefixLength}.text();
  }

  [[nodiscard]] Instant wake_at(const Cluster&) const override {
    return owed_.empty() || allowance_ > 0 ? Instant::max() : refill_at_;
  }

  void advance(Cluster& cluster, const Circumstances&) override {
    if (allowance_ <= 0 && cluster.now() >= refill_at_) allowance_ = kPeersAtOnce;
  }

  [[nodiscard]] bool has_output(const Cluster&) const override {
    return (!owed_.empty() && allowance_ > 0) || !changes_.empty() || is_in_use_ == users_.empty();
  }

  void add_output(const Cluster& cluster, Output& output) override {
    const Sites& sites = cluster.state().sites();
    const bool has_switched = std::exchange(is_in_use_, !users_.empty()) != is_in_use_;
    const StringMap changes = std::exchange(changes_, {});
    const bool tells_anew =
        has_switched || std::cmp_greater(changes.size() * sites.size(), kPeersAtOnce);
    for (Row row = 0; row < sites.size() && (has_switched || !changes.empty()); ++row) {
      const Uuid id = sites[row].node().id;
      if (tells_anew) owed_.insert(id);
      if (owed_.contains(id) || !is_member(sites[row])) continue;
      probe<"a node is told of a changed peer">();
      for (const auto& [subnet, address] : changes)
        orders_for(id, output).peers.push_back({subnet, address});
    }
    if (!owed_.empty() && allowance_ > 0) tell_whole(cluster, output);
  }

 private:
  // contained: to tell each node of all the others costs their number squared, so that is paced.
  static constexpr std::int64_t kPeersAtOnce = 100'000;
  static constexpr Duration kPause = 50ms;

  void tell_whole(const Cluster& cluster, Output& output) {
    const Sites& sites = cluster.state().sites();
    const model::ServerConfig& config = cluster.config();
    const std::vector<model::Peer> all = is_in_use_ ? all_peers(sites) : std::vector<model::Peer>{};
    while (!owed_.empty() && allowance_ > 0) {
      // It goes round, so that no node waits for ever while others keep joining.
      const auto next = owed_.upper_bound(last_told_);
      last_told_ = owed_.extract(next == owed_.end() ? owed_.begin() : next).value();
      if (!sites.find(last_told_) || !is_member(sites.of(last_told_))) continue;
      model::Orders& orders = orders_for(last_told_, output);
      orders.cluster_network = {config.cluster_network_subnet,
                                sites.of(last_told_).node().cluster_subnet,
                                config.cluster_network_port, is_in_use_};
      orders.peers = all;
      allowance_ -= std::ssize(all);
    }
    refill_at_ = cluster.now() + kPause;
  }

  static bool is_member(const Site& site) {
    return site.connected && !site.node().cluster_subnet.empty();
  }

  static model::Orders& orders_for(Uuid node, Output& output) {
    model::Orders& orders = output.orders[node];
    orders.index = output.counters.index;
    return orders;
  }

  static std::vector<model::Peer> all_peers(const Sites& sites) {
    std::vector<model::Peer> peers;
    for (Row row = 0; row < sites.size(); ++row) {
      if (model::Peer peer = peer_of(sites[row].record.get()); !peer.subnet.empty())
        peers.push_back(std::move(peer));
    }
    return peers;
  }

  void note_holder(const NodeRecord* before, const NodeRecord* after) {
    if (const auto old = Subnet::parse(peer_of(before).subnet)) taken_.erase(old->first());
    if (const auto now = Subnet::parse(peer_of(after).subnet)) taken_.insert(now->first());
  }

  std::set<Serial> users_;  // The versions of jobs that use the network.
  bool is_in_use_ = false;  // As the connected nodes have been told.
  std::set<Subnet::Bits> taken_;
  std::set<Uuid> owed_;  // The nodes that have yet to be told of all their peers.
  Uuid last_told_;
  std::int64_t allowance_ = kPeersAtOnce;
  Instant refill_at_{};
  StringMap changes_;  // By subnet.
};

}  // namespace

void add_cluster_network(Cluster& cluster) {
  cluster.add_module<Peers>();
  cluster.listen<JobRecord>([](Cluster& of, const JobRecord*, const JobRecord* after) {
    of.module<Peers>().note_job(of.state(), after);
  });
  cluster.listen<Alloc>([](Cluster& of, const Alloc*, const Alloc* after) {
    if (after != nullptr && after->ended())
      of.module<Peers>().note_job(of.state(), of.state().job(after->slot.job).get());
  });
  cluster.listen<JobVersion>([](Cluster& of, const JobVersion* before, const JobVersion* after) {
    of.module<Peers>().note_version(before, after);
  });
  cluster.listen<NodeRecord>([](Cluster& of, const NodeRecord* before, const NodeRecord* after) {
    of.module<Peers>().note_node(before, after);
  });
}

std::string subnet_for(Cluster& cluster, const model::Node& node) {
  const std::optional<Subnet> range = Subnet::parse(cluster.config().cluster_network_subnet);
  if (!range || std::ranges::count(node.features, model::kMakesNetworks) == 0) return "";
  const std::optional<Subnet> own =
      Subnet::parse(peer_of(cluster.state().node(node.id).get()).subnet);
  return own && range->holds(*own) ? own->text() : cluster.module<Peers>().free_subnet(*range);
}

void introduce_peers(Cluster& cluster, Uuid node) { cluster.module<Peers>().introduce(node); }

Status check_mapped_ports(const Cluster& cluster, const model::Job& job) {
  const int port = cluster.config().cluster_network_port;
  for (const model::Group& group : job.task_groups) {
    if (group.network().has_namespace() &&
        std::ranges::count(group.ports(), port, &model::Port::value) > 0)
      return invalid("group {} cannot have the port {}, which is the servers' cluster_network_port",
                     quote(group.name), port);
  }
  return {};
}

}  // namespace drover::cluster
