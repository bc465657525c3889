#include "agent/client/fingerprint.h"

#include <mntent.h>
#include <sched.h>
#include <sys/utsname.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <thread>

#include "base/subnet.h"
#include "io/os/interfaces.h"
#include "io/os/log.h"
#include "io/os/system.h"
#include "model/signals.h"

namespace drover::client {
namespace {

Strings lines_of(const os::Path& file) { return split(os::read_file(file).value_or(""), "\n"); }

std::int64_t leading_number(const std::string& text) {
  return std::strtoll(text.c_str(), nullptr, 10);
}

std::string default_interface() {
  for (const std::string& route : lines_of("/proc/net/route")) {
    const Strings columns = split(route, "\t");
    if (columns.size() > 1 && columns[1] == "00000000") return columns[0];
  }
  return "lo";
}

// The interface's first address of the preferred family, or else of the other.
Result<std::string> address_of(const std::string& interface, bool prefers_ipv6) {
  const InterfaceAddresses all = os::interface_addresses();
  for (const bool is_ipv6 : {prefers_ipv6, !prefers_ipv6}) {
    for (const InterfaceAddress& each : all) {
      if (each.interface == interface && contains(each.address, ":") == is_ipv6)
        return each.address;
    }
  }
  return invalid("the network interface {} does not exist or has no address", quote(interface));
}

// As in Nomad, one that matches no address is left out, so that all nodes can have one
// configuration.
void find_host_networks(model::Node& node, const FingerprintSettings& survey) {
  InterfaceAddresses all;
  for (const bool is_ipv6 : {survey.prefers_ipv6, !survey.prefers_ipv6})
    std::ranges::copy_if(
        os::interface_addresses(), std::back_inserter(all),
        [&](const InterfaceAddress& each) { return contains(each.address, ":") == is_ipv6; });
  for (const formats::AgentConfig::HostNetwork& wanted : survey.host_networks) {
    const std::optional<Subnet> subnet = Subnet::parse(wanted.cidr);
    const auto found = std::ranges::find_if(all, [&](const InterfaceAddress& each) {
      return (wanted.interface.empty() || each.interface == wanted.interface) &&
             !each.address.starts_with("fe80:") &&
             (!subnet || subnet->holds(Subnet::parse(each.address).value_or(Subnet{})));
    });
    if (found == all.end()) {
      log::warn("the host_network {} matches no address of this machine", quote(wanted.name));
    } else {
      node.host_networks[wanted.name] = {found->address, wanted.reserved_ports, wanted.cidr,
                                         wanted.interface};
    }
  }
}

std::string volume_of(const os::Path& path) {
  std::string volume;
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "re"),
                                                     endmntent);
  while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    if (!path.lexically_relative(mount->mnt_dir).native().starts_with(".."))
      volume = mount->mnt_fsname;
  }
  return volume;
}

Status choose_cores(model::Node& node, const FingerprintSettings& survey) {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  node.cores = model::parse_ranges(survey.reservable_cores, 0).value_or(std::vector<int>{});
  for (const int core : node.cores) {
    if (!CPU_ISSET(core, &allowed))
      return invalid("reservable_cores: the agent cannot run on core {}", core);
  }
  for (int core = 0; core < CPU_SETSIZE && survey.reservable_cores.empty(); ++core) {
    if (CPU_ISSET(core, &allowed)) node.cores.push_back(core);
  }
  for (const int core :
       model::parse_ranges(survey.reserved_cores, 0).value_or(std::vector<int>{})) {
    if (std::erase(node.cores, core) > 0) node.reserved.cpu += node.mhz_per_core;
  }
  return {};
}

Status describe_processors(model::Node& node, const FingerprintSettings& survey) {
  constexpr std::int64_t kAssumedMhz = 1000;  // Many Arm machines report no clock speed.
  const std::int64_t cores = std::thread::hardware_concurrency();
  std::int64_t mhz =
      leading_number(lines_of("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq")[0]) / 1000;
  if (mhz == 0) mhz = leading_number(os::proc_field("/proc/cpuinfo", "cpu MHz"));
  if (mhz == 0) mhz = kAssumedMhz;
  if (node.total.cpu == 0) node.total.cpu = cores * mhz;
  node.mhz_per_core = static_cast<int>(node.total.cpu / cores);
  TRY(choose_cores(node, survey));
  node.attributes.insert({{"cpu.modelname", os::proc_field("/proc/cpuinfo", "model name")},
                          {"cpu.numcores", std::to_string(cores)},
                          {"cpu.reservablecores", std::to_string(node.cores.size())},
                          {"cpu.frequency", std::to_string(mhz)},
                          {"cpu.totalcompute", std::to_string(node.total.cpu)},
                          {"cpu.usablecompute", std::to_string(node.usable().cpu)}});
  return {};
}

void describe_system(model::Node& node) {
  utsname system{};
  uname(&system);
  static const StringMap kGoNames{
      {"x86_64", "amd64"}, {"aarch64", "arm64"}, {"i686", "386"}, {"armv7l", "arm"}};
  const std::string* arch = lookup(kGoNames, system.machine);
  std::string version(trim(lines_of("/etc/debian_version")[0]));
  const std::string name = os::proc_field("/etc/os-release", "ID=");
  if (name != "debian") version = os::proc_field("/etc/os-release", "VERSION_ID=");
  const bool unified = os::open_file("/sys/fs/cgroup/cgroup.controllers", 0).has_value();
  node.attributes.insert({{"kernel.name", ascii_lower(system.sysname)},
                          {"kernel.version", system.release},
                          {"kernel.arch", system.machine},
                          {"cpu.arch", arch == nullptr ? system.machine : *arch},
                          {"os.name", name},
                          {"os.version", version},
                          {"os.signals", join(model::signal_names(), ",")},
                          {"os.cgroups.version", unified ? "2" : "1"},
                          {"unique.hostname", host_name()},
                          {"nomad.version", DROVER_NOMAD_VERSION},
                          {"nomad.service_discovery", "true"},
                          {"plugins.secrets.nomad.version", "1.0.0"},
                          {"plugins.secrets.vault.version", "1.0.0"},
                          {"drover.version", DROVER_VERSION}});
}

}  // namespace

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

Result<model::Node> fingerprint(model::Node node, const FingerprintSettings& survey,
                                const os::Path& alloc_dir) {
  const std::string& interface = survey.network_interface;
  node.address =
      TRY(address_of(interface.empty() ? default_interface() : interface, survey.prefers_ipv6));
  describe_system(node);
  find_host_networks(node, survey);
  TRY(describe_processors(node, survey));
  std::int64_t memory = node.total.memory_mb * kMebibyte;
  if (memory == 0) memory = leading_number(os::proc_field("/proc/meminfo", "MemTotal")) * 1024;
  node.total.memory_mb = memory / kMebibyte;
  std::error_code error;
  const std::filesystem::space_info disk = std::filesystem::space(alloc_dir, error);
  if (error) return unavailable("{}: {}", alloc_dir.native(), error.message());
  if (node.total.disk_mb == 0)
    node.total.disk_mb = static_cast<std::int64_t>(disk.capacity) / kMebibyte;
  node.attributes.insert({{"memory.totalbytes", std::to_string(memory)},
                          {"unique.network.ip-address", node.address},
                          {"unique.storage.volume", volume_of(alloc_dir)},
                          {"unique.storage.bytestotal", std::to_string(disk.capacity)},
                          {"unique.storage.bytesfree", std::to_string(disk.available)}});
  for (const auto& [name, volume] : node.host_volumes) {
    if (access(volume.path.c_str(), F_OK) != 0)
      return os::system_error(fmt::format("host_volume {}: {}", quote(name), volume.path));
  }
  if (const std::string_view over = node.reserved.excess_over(node.total); !over.empty()) {
    return invalid("the client block reserves more {} than the node has", over);
  }
  return node;
}

}  // namespace drover::client
