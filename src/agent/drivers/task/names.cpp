#include "agent/drivers/task/names.h"

#include "base/subnet.h"
#include "formats/drivers/registry.h"

namespace drover::client {

namespace {

model::Dns read_resolver(const os::Path& file) {
  model::Dns dns;
  for (const std::string& line : split(os::read_file(file).value_or(""), "\n")) {
    Strings words = split_at_commas(replace_all(replace_all(line, "\t", ","), " ", ","));
    if (words.size() < 2) continue;
    const std::string key = words[0];
    words.erase(words.begin());
    if (key == "nameserver") dns.servers.push_back(words[0]);
    if (key == "search" || key == "domain") dns.searches = words;
    if (key == "options") dns.options.insert(dns.options.end(), words.begin(), words.end());
  }
  return dns;
}

// In another namespace, a server on the node's loopback is out of reach. systemd-resolved lists the
// servers behind its own.
model::Dns nodes_resolver(bool is_apart) {
  model::Dns dns = read_resolver("/etc/resolv.conf");
  if (!is_apart) return dns;
  const auto is_loopback = [](const std::string& server) {
    return server.starts_with("127.") || server == "::1";
  };
  if (std::ranges::all_of(dns.servers, is_loopback))
    dns.servers = read_resolver("/run/systemd/resolve/resolv.conf").servers;
  std::erase_if(dns.servers, is_loopback);
  return dns;
}

std::string resolver_text(const model::Dns& dns) {
  std::string text;
  for (const std::string& server : dns.servers) text += "nameserver " + server + "\n";
  if (!dns.searches.empty()) text += "search " + join(dns.searches, " ") + "\n";
  if (!dns.options.empty()) text += "options " + join(dns.options, " ") + "\n";
  return text;
}

Result<std::string> hosts_text(const Start& start, const std::string& host_name,
                               const Strings& extra_hosts) {
  std::string text =
      "127.0.0.1 localhost\n::1 localhost\n::1 ip6-localhost ip6-loopback\nfe00::0 "
      "ip6-localnet\nff00::0 ip6-mcastprefix\nff02::1 ip6-allnodes\nff02::2 "
      "ip6-allrouters\nff02::3 ip6-allhosts\n";
  // A process has always had the node's names, and a container never has.
  if (!formats::traits_of(start.task).runs_containers())
    text = os::read_file("/etc/hosts").value_or(text) + "\n";
  for (const std::string& address :
       start.order.addresses.empty() ? Strings{"127.0.0.1"} : start.order.addresses) {
    if (!host_name.empty()) text += fmt::format("{} {}\n", first_address({address}), host_name);
  }
  for (const std::string& entry : extra_hosts) {
    const std::size_t colon = entry.find(':');
    std::string address(trim(entry.substr(colon + 1), "[]"));
    if (const auto own =
            Subnet::parse(start.order.addresses.empty() ? "" : start.order.addresses[0]);
        own && address == "host-gateway")
      address = own->host(1).bare();
    if (colon == std::string::npos || !Subnet::parse(address) ||
        entry.find_first_of(" \t\n") != std::string::npos)
      return invalid(R"(extra_hosts: {} must be "NAME:ADDRESS")", quote(entry));
    text += fmt::format("{} {}\n", address, entry.substr(0, colon));
  }
  return text;
}

}  // namespace

Result<std::string> host_name_of(const Start& start) {
  constexpr std::size_t kLongest = 64;
  std::string name = start.environment.interpolate(start.group.network().hostname);
  if (name.size() > kLongest || !std::ranges::all_of(name, [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
      }))
    return invalid("the hostname {} must be up to {} letters, digits, dashes and dots", quote(name),
                   kLongest);
  return name;
}

model::Dns resolver_of(const Start& start, const model::Dns& own) {
  model::Dns dns = nodes_resolver(!start.network.space.empty() ||
                                  formats::addressing_of(start.task, start.group).has_own_address);
  for (const model::Dns& layer : {own, start.group.network().dns.value_or(start.network.dns)}) {
    for (const auto list : {&model::Dns::servers, &model::Dns::searches, &model::Dns::options}) {
      if (!(layer.*list).empty() && !layer.extends_nodes) (dns.*list).clear();
      for (const std::string& word : layer.*list)
        (dns.*list).push_back(replace_all(start.environment.interpolate(word), "\n", " "));
    }
  }
  if (dns.servers.empty() && start.group.network().mode != model::kNoNetwork &&
      !nodes_resolver(false).servers.empty())
    start.progress.tell({std::string(node::kDriverWarning),
                         "The node's name servers are on its loopback, which this task cannot "
                         "reach: set the network's dns"});
  return dns;
}

Result<std::vector<NameFile>> name_files_of(const Start& start, const std::string& host_name,
                                            const model::Dns& own, const Strings& extra_hosts) {
  const bool is_apart = !start.network.space.empty();
  // A pod's template keeps its hosts current.
  const auto hosts = std::ranges::find_if(start.task.templates, &model::Template::is_mounted);
  std::vector<NameFile> files;
  if (!is_apart && !start.group.network().dns && hosts == start.task.templates.end()) return files;
  if (!start.pins.is_possible())
    return invalid("the network's dns needs an agent that runs as root, and may mount");
  if (is_apart || start.group.network().dns)
    files.push_back(
        {TRY(start.pins.file_with(resolver_text(resolver_of(start, own)))), "/etc/resolv.conf"});
  if (hosts != start.task.templates.end()) {
    files.push_back({TRY(start.pins.pin(TRY(
                         start.folder.open_own_file(start.folder.destination(hosts->dest_path))))),
                     "/etc/hosts"});
  } else if (is_apart) {
    files.push_back(
        {TRY(start.pins.file_with(TRY(hosts_text(start, host_name, extra_hosts)))), "/etc/hosts"});
  }
  return files;
}

Status add_names(const Start& start, shim::Launch& launch) {
  launch.host_name = TRY(host_name_of(start));
  for (const NameFile& file : TRY(name_files_of(start, launch.host_name)))
    launch.mounts.push_back({file.source, file.target, {shim::Mount::kReadOnly}, ""});
  return {};
}

}  // namespace drover::client
