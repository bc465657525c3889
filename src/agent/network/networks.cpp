#include "agent/network/networks.h"

#include <thread>

#include "agent/network/cni.h"
#include "agent/network/survey.h"
#include "core/node/environment.h"
#include "io/netlink/conntrack.h"
#include "io/netlink/namespaces.h"
#include "io/os/interfaces.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::network {

namespace {

constexpr Duration kBetweenTendings = 2s;
constexpr Duration kBetweenSurveys = 5s;
// For the network of an allocation that has ended to give up an address or a port.
constexpr Duration kLongestClaim = 1min;

std::string cni_args_for(const node::SetUp& order, const model::Network& network) {
  const node::Environment environment(
      {.assignment = order.assignment, .job = order.job, .node = order.node}, {});
  StringMap args = environment.interpolate(network.cni.value_or(model::Cni{}).args);
  for (const std::string name :
       {"NOMAD_NAMESPACE", "NOMAD_JOB_ID", "NOMAD_GROUP_NAME", "NOMAD_ALLOC_ID", "NOMAD_REGION"})
    args[name] = environment.find(name).value_or("");
  std::string text = "IgnoreUnknown=true";
  for (const auto& [name, value] : args) {
    // Such a text would be read as further arguments.
    if (!contains(name + value, ";") && !contains(name, "="))
      text += fmt::format(";{}={}", name, value);
  }
  return text;
}

bool is_among(const Subnet& address, const std::vector<Subnet>& all) {
  return std::ranges::any_of(all, [&](const Subnet& each) {
    return each.is_v4 == address.is_v4 && each.address == address.address;
  });
}

std::vector<Subnet> local_addresses() {
  std::vector<Subnet> all;
  for (const InterfaceAddress& each : os::interface_addresses())
    all.push_back(Subnet::parse(each.address).value_or(Subnet{}));
  return all;
}

Status forget_flows_of(const Attachment& attachment) {
  std::vector<Subnet> own;
  for (const std::string& text : attachment.addresses)
    own.push_back(Subnet::parse(text).value_or(Subnet{}));
  if (own.empty()) return {};
  return netlink::forget_connections([&](const netlink::Connection& flow) {
    return is_among(flow.source, own) || is_among(flow.answerer, own);
  });
}

}  // namespace

Networks::Networks(net::Loop& loop, Settings settings, net::Callback on_change)
    : loop_(loop),
      settings_(std::move(settings)),
      on_change_(std::move(on_change)),
      files_(settings_.folder),
      next_tending_(loop),
      next_survey_(loop),
      shared_(settings_),
      tender_(loop, 1, net::Worker::AtEnd::kDropWaiting),
      remover_(loop, 4, net::Worker::AtEnd::kDropWaiting),
      plugins_(loop) {
  for (const Attachment& attachment : files_.read_all())
    attachments_[attachment.alloc] = attachment;
  cluster_range_ = shared_.overlay().network().range;
  modes_ = survey_modes(settings_, cluster_range_);
  may_join_ = modes_.at(std::string(model::kClusterNetwork)).empty();
  check_plugins();
  tend();
  next_survey_.after(kBetweenSurveys, [this] { survey(); });
}

std::vector<Uuid> Networks::allocs() const {
  const std::scoped_lock lock(list_mutex_);
  std::vector<Uuid> ids;
  for (const auto& [alloc, attachment] : attachments_)
    ids.push_back(Uuid::parse(alloc).value_or(Uuid{}));
  return ids;
}

std::optional<Attachment> Networks::find(const std::string& alloc) const {
  const std::scoped_lock lock(list_mutex_);
  const Attachment* known = lookup(attachments_, alloc);
  return known == nullptr ? std::nullopt : std::optional(*known);
}

model::Dns Networks::dns_of(Uuid alloc) const {
  return dns_in_result(find(alloc.text()).value_or(Attachment{}).cni_result);
}

Result<Attachment> Networks::attachment_for(const node::SetUp& order) const {
  const model::Network& network = order.job->find_group(order.assignment.group)->network();
  Attachment attachment{order.assignment.id.text(), network.mode,
                        order.assignment.allotment.addresses};
  if (network.mode == model::kNoNetwork) return attachment;
  for (const model::Port& port : order.assignment.allotment.ports) {
    const bool is_on_all = settings_.maps_on_all_addresses && port.host_ip.empty();
    attachment.ports.push_back(
        {is_on_all ? "" : order.node->address_of(port), port.value, port.inner()});
  }
  if (!attachment.is_cni()) return attachment;
  const std::string name = network.mode.substr(model::kCniPrefix.size());
  const std::map<std::string, Result<Json>> all = read_cni_networks(settings_);
  if (!all.contains(name))
    return unavailable("there is no CNI network {} in {}", quote(name),
                       settings_.cni_config_dir.native());
  attachment.cni_config = to_text(TRY(all.at(name)));
  attachment.cni_args = cni_args_for(order, network);
  return attachment;
}

// exit-releases: the last holder has exited, but its network may not have been undone yet.
Status Networks::claim(const Attachment& attachment, const os::Flag& called_off, const Tell& tell) {
  const Duration began = os::time_since_boot();
  for (bool has_told = false;;) {
    std::unique_lock lock(mutex_);
    const auto holder = std::ranges::find_if(attachments_, [&](const auto& entry) {
      return !attachment.conflict_with(entry.second).empty();
    });
    if (holder == attachments_.end()) {
      const std::scoped_lock of_list(list_mutex_);
      attachments_[attachment.alloc] = attachment;
      return {};
    }
    const std::string wait =
        fmt::format("the network of allocation {} still has {}", holder->first.substr(0, 8),
                    attachment.conflict_with(holder->second));
    lock.unlock();
    const Duration waited = os::time_since_boot() - began;
    if (waited > 1s && !std::exchange(has_told, true))
      tell({"Task Setup", "Waiting, since " + wait});
    if (waited > kLongestClaim || called_off.is_raised_within(5ms)) return unavailable("{}", wait);
  }
}

Status Networks::connect_to_bridge(const Attachment& attachment) {
  std::unique_lock lock(mutex_);
  const netlink::Link bridge = TRY(shared_.prepare_for(attachment, attachments_));
  lock.unlock();
  TRY(connect(attachment, files_.namespace_of(attachment.alloc), bridge,
              settings_.has_hairpin || attachment.mode == model::kClusterNetwork));
  // This reads the kernel's whole table, which the task need not wait for.
  if (!attachment.ports.empty() && !has_new_ports_.exchange(true))
    tender_.run([this] { forget_unmapped_flows(); });
  return {};
}

Result<Strings> Networks::add_by_plugins(Attachment attachment, const os::Flag& called_off) {
  attachment.cni_result = TRY(CniChain(settings_, files_, attachment, called_off).add());
  attachment.addresses = addresses_in_result(attachment.cni_result);
  {
    const std::scoped_lock lock(mutex_, list_mutex_);
    attachments_[attachment.alloc] = attachment;
  }
  TRY(files_.write(attachment));
  return attachment.addresses;
}

// None of the allocation's tasks runs, so what an earlier attempt has left can be taken apart.
Result<Strings> Networks::make(const node::SetUp& order, const os::Flag& called_off,
                               const Tell& tell) {
  const std::string alloc = order.assignment.id.text();
  const os::Path space = files_.namespace_of(alloc);
  if (const std::optional<Attachment> old = find(alloc);
      old && !old->cni_result.empty() && netlink::is_namespace(space) &&
      CniChain(settings_, files_, *old, called_off).check())
    return old->addresses;
  TRY(take_apart(alloc, called_off));
  const Attachment attachment = TRY(attachment_for(order));
  if (const std::string* trouble = lookup(order.node->conditions.networks, attachment.mode);
      trouble != nullptr && !trouble->empty() && !attachment.is_cni())
    return unavailable("the network {} cannot be used: {}", quote(attachment.mode), *trouble);
  TRY(claim(attachment, called_off, tell));
  TRY(files_.write(attachment));
  if (attachment.is_on_bridge()) return connect_to_bridge(attachment).map([] { return Strings{}; });
  TRY(make_empty_namespace(space));
  return attachment.is_cni() ? add_by_plugins(attachment, called_off) : Strings{};
}

// Its address stays claimed until nothing remembers it.
Status Networks::take_apart(const std::string& alloc, const os::Flag& cancel) {
  const std::optional<Attachment> attachment = find(alloc);
  if (!attachment) return {};
  if (std::error_code ignored; attachment->is_cni() && exists(files_.folder_of(alloc), ignored))
    TRY(CniChain(settings_, files_, *attachment, cancel).remove());
  if (attachment->is_on_bridge()) {
    std::unique_lock lock(mutex_);
    if (const std::scoped_lock of_list(list_mutex_); attachments_.contains(alloc))
      attachments_[alloc].ports.clear();
    const Status unmapped = shared_.map_ports(attachments_);
    lock.unlock();
    netlink::Links links = TRY(netlink::Links::open());
    TRY(disconnect(links, *attachment));
    if (!unmapped)
      log::warn("cannot unmap the ports of allocation {}: {}", alloc, unmapped.error().message);
  }
  if (const Status forgotten = forget_flows_of(*attachment); !forgotten)
    log::warn("{}", forgotten.error().message);
  TRY(files_.remove(alloc));
  const std::scoped_lock lock(mutex_, list_mutex_);
  attachments_.erase(alloc);
  return {};
}

void Networks::undo(Uuid alloc) {
  if (find(alloc.text()) && leaving_.insert(alloc.text()).second) undo_after(0s, alloc.text());
}

// way-out: a plugin has a thread of its own, so that one which hangs holds up nothing else.
void Networks::undo_after(Duration delay, const std::string& alloc) {
  const auto job = [this, alloc] { return take_apart(alloc, is_closing_); };
  const auto done = [this, alloc, delay](const Status& status) {
    if (status) {
      leaving_.erase(alloc);
      return;
    }
    log::warn("cannot undo the network of allocation {}, and will try again: {}", alloc,
              status.error().message);
    undo_after(std::clamp<Duration>(2 * delay, 1s, 5min), alloc);
  };
  loop_.after(delay, [this, job, done, is_cni = find(alloc).value_or(Attachment{}).is_cni()] {
    if (is_cni) {
      plugins_.run(job, done);
    } else {
      remover_.run(job, done);
    }
  });
}

// A UDP flow that began before its port was mapped would go on missing it for as long as it sends.
void Networks::forget_unmapped_flows() {
  has_new_ports_ = false;
  std::set<int> ports;
  {
    const std::scoped_lock lock(list_mutex_);
    for (const auto& [alloc, attachment] : attachments_) {
      for (const PortMapping& port : attachment.ports) ports.insert(port.host_port);
    }
  }
  std::optional<std::vector<Subnet>> local;
  const Status forgotten = netlink::forget_connections([&](const netlink::Connection& flow) {
    if (!flow.is_udp || !ports.contains(flow.port) ||
        flow.answerer.address != flow.destination.address)
      return false;
    if (!local) local = local_addresses();
    return is_among(flow.destination, *local);
  });
  if (!forgotten) log::warn("{}", forgotten.error().message);
}

// silence: a check that fails is reported, and stops nothing.
void Networks::check_plugins() {
  for (const auto& [alloc, attachment] : attachments_) {
    if (attachment.cni_result.empty() || !netlink::is_namespace(files_.namespace_of(alloc)))
      continue;
    plugins_.run(
        [this, attachment] { return CniChain(settings_, files_, attachment, is_closing_).check(); },
        [this, alloc](const Status& status) {
          if (!status && find(alloc) && !leaving_.contains(alloc))
            log::warn("the network of allocation {}: {}", alloc, status.error().message);
        });
  }
}

void Networks::follow(const node::FollowPeers& news) {
  const bool has_new_range =
      news.network && std::exchange(cluster_range_, news.network->range) != news.network->range;
  if (has_new_range) survey();
  tender_.run([this, news] {
    const std::scoped_lock lock(mutex_);
    const Status saved = shared_.overlay().take_news(news.network, news.peers);
    // Many nodes may join at once, and the last of the news brings them all in.
    const Status followed =
        tender_.unfinished() > 2 ? Status() : shared_.follow(attachments_, may_join_);
    if (!saved || !followed)
      log::warn("the cluster network: {}", (saved ? followed : saved).error().message);
  });
}

void Networks::tend() {
  tender_.run(
      [this] {
        std::unique_lock lock(mutex_);
        const Result<bool> mended = shared_.mend(attachments_);
        const Status followed = shared_.follow(attachments_, may_join_);
        lock.unlock();
        if (mended == true) {
          log::info("another program has changed the firewall, so Drover's rules were put back");
          forget_unmapped_flows();
        }
        std::string trouble = mended ? "" : mended.error().message;
        if (!followed) trouble = followed.error().message;
        if (std::exchange(trouble_, trouble) != trouble && !trouble.empty())
          log::warn("cannot keep the allocations' networks in repair: {}", trouble);
        return 0;
      },
      [this](int) { next_tending_.after(kBetweenTendings, [this] { tend(); }); });
}

void Networks::survey() {
  tender_.run(
      [this, range = cluster_range_] {
        StringMap modes = survey_modes(settings_, range);
        std::string& of_cluster = modes.at(std::string(model::kClusterNetwork));
        may_join_ = of_cluster.empty();
        if (const std::scoped_lock lock(mutex_); may_join_)
          of_cluster = trouble_.empty() ? shared_.overlay().isolation() : trouble_;
        // What only an attempt can show, such as a kernel without nftables, keeps further work
        // away.
        if (std::string& of_bridge = modes.at(std::string(model::kBridge));
            of_bridge.empty() && contains(trouble_, "nftables"))
          of_bridge = trouble_;
        return modes;
      },
      [this](const StringMap& modes) {
        if (std::exchange(modes_, modes) != modes) on_change_();
        next_survey_.after(kBetweenSurveys, [this] { survey(); });
      });
}

void Networks::remove_all(const net::Callback& done) {
  plugins_.run(
      [this] {
        const Duration limit = os::time_since_boot() + 10s;
        while (!allocs().empty() && os::time_since_boot() < limit) std::this_thread::sleep_for(5ms);
        const std::scoped_lock lock(mutex_);
        std::ignore = shared_.overlay().take_news(model::ClusterNetwork{}, {});
        return shared_.remove();
      },
      [done](const Status& status) {
        if (!status) log::warn("cannot remove the node's networks: {}", status.error().message);
        done();
      });
}

}  // namespace drover::network
