#include "agent/network/firewall.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include "base/subnet.h"
#include "io/os/spawn.h"

namespace drover::network {

namespace {

std::string as_set(const std::set<std::string>& names) {
  return fmt::format(R"({{ "{}" }})", fmt::join(names, R"(", ")"));
}

// A packet from outside must never reach a port that is mapped on loopback.
constexpr std::string_view kMappedPorts = R"(
  map ports4 { type ipv4_addr . inet_service : ipv4_addr . inet_service; }
  map ports6 { type ipv6_addr . inet_service : ipv6_addr . inet_service; }
  map any4 { type inet_service : ipv4_addr . inet_service; }
  map any6 { type inet_service : ipv6_addr . inet_service; }
  set peers4 { type ipv4_addr; }
  set peers6 { type ipv6_addr; }
  chain mapped {
    meta l4proto { tcp, udp } dnat ip to ip daddr . th dport map @ports4
    meta l4proto { tcp, udp } meta nfproto ipv4 dnat ip to th dport map @any4
    meta l4proto { tcp, udp } ip6 daddr != ::1 dnat ip6 to ip6 daddr . th dport map @ports6
    meta l4proto { tcp, udp } ip6 daddr != ::1 dnat ip6 to th dport map @any6
  }
  chain prerouting {
    type nat hook prerouting priority -100;
    ip daddr 127.0.0.0/8 return
    fib daddr type local jump mapped
  }
  chain output {
    type nat hook output priority -100;
    fib daddr type local jump mapped
  }
)";

// A neighbour would answer a mapped port directly, so the bridge's own traffic to one is
// masqueraded too.
std::string masquerading(const Firewall::Rules& rules) {
  std::string text =
      fmt::format("ip saddr 127.0.0.0/8 oifname {} masquerade\n", as_set(rules.links));
  const auto add = [&](const std::string& subnet, const std::string& inside) {
    const bool is_v4 = !contains(subnet, ":");
    text += fmt::format(
        "{0} saddr {1} {0} daddr {1} ct status dnat masquerade\n{0} saddr {1} {0} daddr != {{ {2}, "
        "{3} }} masquerade\n",
        is_v4 ? "ip" : "ip6", subnet, inside, is_v4 ? "224.0.0.0/4" : "ff00::/8");
  };
  for (const std::string& subnet : rules.bridge_subnets) add(subnet, subnet);
  for (const std::string& subnet : rules.cluster_subnets)
    add(subnet, rules.cluster.range.empty() ? subnet : rules.cluster.range);
  return text;
}

// Only nodes may send to the tunnel. What a node forwards would pass for its own, so it forwards
// nothing there.
std::string guard_of_tunnel(const Firewall::Rules& rules) {
  if (rules.vxlan.empty()) return "";
  return fmt::format(R"(udp dport {0} iifname {1} drop
    udp dport {0} ip saddr != @peers4 drop
    udp dport {0} ip6 saddr != @peers6 drop
    udp dport {0} {2} daddr != {3} drop)",
                     rules.cluster.port, as_set(rules.links),
                     contains(rules.node_address, ":") ? "ip6" : "ip", rules.node_address);
}

std::string guard_of_cluster(const Firewall::Rules& rules) {
  if (rules.vxlan.empty()) return "";
  return fmt::format(R"(udp dport {0} ip daddr @peers4 drop
    udp dport {0} ip6 daddr @peers6 drop
    oifname != {{ "{1}", "{2}" }} accept
    ct state established,related accept
    ct status dnat accept
    iifname {3} accept
    iifname "drover-c*" accept
    iifname "docker0" accept
    drop)",
                     rules.cluster.port, rules.cluster_bridge, rules.vxlan, as_set(rules.links));
}

std::string chains_for(const Firewall::Rules& rules) {
  return fmt::format(R"({}
  chain postrouting {{
    type nat hook postrouting priority 100;
    {}
  }}
  chain input {{
    type filter hook input priority 0;
    iifname {} ip daddr 127.0.0.0/8 ct state != {{ established, related }} drop
    {}
  }}
  chain forward {{
    type filter hook forward priority 0;
    {}
  }})",
                     kMappedPorts, masquerading(rules), as_set(rules.links), guard_of_tunnel(rules),
                     guard_of_cluster(rules));
}

// The older kind of iptables has no interface but its command. Returns whether anything had to
// change.
Result<bool> pass_legacy_chain(const std::string& family, const std::set<std::string>& links,
                               bool passes) {
  if (!contains(os::read_file(fmt::format("/proc/net/{}_tables_names", family)).value_or(""),
                "filter"))
    return false;
  const auto iptables = [&](Strings words) {
    words.insert(words.begin(), {family + "tables-legacy", "-w", "2"});
    return os::run({.arguments = std::move(words)}, "", {10s});
  };
  const Result<os::Finished> listed = iptables({"-S", "FORWARD"});
  if (!listed || !listed->has_succeeded) return false;
  bool has_changed = false;
  for (const std::string& link : links) {
    for (const std::string side : {"-i", "-o"}) {
      if (contains(listed->output, fmt::format("-A FORWARD {} {} -j ACCEPT", side, link)) == passes)
        continue;
      TRY(iptables({passes ? "-A" : "-D", "FORWARD", side, link, "-j", "ACCEPT"}));
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace

Firewall::Elements Firewall::elements_of(const Rules& rules) {
  Elements elements;
  const auto version_of = [](const std::string& address) {
    return contains(address, ":") ? "6" : "4";
  };
  for (const std::string& peer : rules.peers)
    elements[{std::string("peers") + version_of(peer), peer}];
  for (const Attachment* attachment : rules.attachments) {
    for (const std::string& own : attachment->addresses) {
      const std::string address = first_address({own});
      for (const PortMapping& port : attachment->ports) {
        const bool is_on_all = port.host_ip.empty();
        if (!is_on_all && contains(port.host_ip, ":") != contains(address, ":")) continue;
        elements[{std::string(is_on_all ? "any" : "ports") + version_of(address),
                  fmt::format("{}{}", is_on_all ? "" : port.host_ip + " . ", port.host_port)}] =
            fmt::format(" : {} . {}", address, port.port);
      }
    }
  }
  return elements;
}

std::string Firewall::commands_between(const Elements& before, const Elements& after) const {
  std::string commands;
  const auto add = [&](std::string_view verb, const Elements& from, const Elements& without) {
    std::map<std::string, Strings> by_set;
    for (const auto& [key, value] : from) {
      if (const std::string* other = lookup(without, key); other == nullptr || *other != value)
        by_set[key.first].push_back(key.second + (verb == "add" ? value : ""));
    }
    for (const auto& [set, items] : by_set)
      commands += fmt::format("{} element {} {} {{ {} }}\n", verb, table_, set, join(items, ", "));
  };
  add("delete", before, after);
  add("add", after, before);
  return commands;
}

// The table is replaced in one step, so no packet finds it empty.
Status Firewall::load() {
  listing_.clear();
  const std::string removal = fmt::format("add table {0}\ndelete table {0}\n", table_);
  if (links_.empty()) return nft_->run(removal).map([](const std::string&) {});
  TRY(nft_->run(fmt::format("{}table {} {{{}\n}}\n{}", removal, table_, chains_,
                            commands_between({}, elements_))));
  TRY(pass_forward_chain(links_, true));
  listing_ = TRY(nft_->run("list table " + table_));
  return {};
}

Status Firewall::apply(const Rules& rules) {
  if (rules.links.empty() && links_.empty()) return {};
  if (!nft_) nft_ = TRY(netlink::Nftables::open());
  const Elements before = std::exchange(elements_, elements_of(rules));
  const bool has_same_chains = std::exchange(chains_, chains_for(rules)) == chains_;
  if (has_same_chains && !listing_.empty()) {
    const std::string commands = commands_between(before, elements_);
    if (commands.empty() || nft_->run(commands)) return {};
  }
  std::set<std::string> gone = std::exchange(links_, rules.links);
  std::erase_if(gone, [&](const std::string& link) { return links_.contains(link); });
  if (!gone.empty()) TRY(pass_forward_chain(gone, false));
  return load();
}

Status Firewall::remove_stale_tables(const std::set<std::string>& busy) {
  static const RE2 kTable("table inet drover_([0-9a-f]{8})");
  if (!nft_) nft_ = TRY(netlink::Nftables::open());
  const std::string tables = TRY(nft_->run("list tables"));
  re2::StringPiece rest(tables);
  for (std::string node; RE2::FindAndConsume(&rest, kTable, &node);) {
    if (!busy.contains(node)) TRY(nft_->run("delete table inet drover_" + node));
  }
  return {};
}

// A table that was saved and restored has other handles, and so is known to be stale.
Result<bool> Firewall::mend() {
  if (links_.empty()) return false;
  if (!listing_.empty() && nft_->run("list table " + table_) == listing_)
    return pass_forward_chain(links_, true);
  TRY(load());
  return true;
}

// Docker has that chain drop what no rule accepts, and no other table can overrule it. These rules
// go last, so that an operator's own still count.
Result<bool> Firewall::pass_forward_chain(const std::set<std::string>& links, bool passes) {
  bool has_changed = false;
  for (const std::string family : {"ip", "ip6"}) {
    has_changed |= TRY(pass_legacy_chain(family, links, passes));
    const std::string chain = family + " filter FORWARD";
    const Result<std::string> listed = nft_->run("list chain " + chain);
    if (!listed) continue;
    std::string commands;
    for (const std::string& link : links) {
      for (const std::string side : {"iifname", "oifname"}) {
        const std::string match = fmt::format(R"({} "{}" counter)", side, link);
        std::string handle;
        RE2::PartialMatch(
            *listed,
            R"(\t)" + RE2::QuoteMeta(match) + R"( packets \d+ bytes \d+ accept # handle (\d+))",
            &handle);
        if (handle.empty() && passes)
          commands += fmt::format("add rule {} {} accept\n", chain, match);
        if (!handle.empty() && !passes)
          commands += fmt::format("delete rule {} handle {}\n", chain, handle);
      }
    }
    if (!commands.empty()) TRY(nft_->run(commands));
    has_changed |= !commands.empty();
  }
  return has_changed;
}

}  // namespace drover::network
