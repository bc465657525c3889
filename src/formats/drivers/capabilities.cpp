#include "formats/drivers/capabilities.h"

#include <algorithm>

namespace drover::formats {

std::string capability_name(std::string_view written) {
  const std::string name = ascii_lower(trim(written));
  return name.starts_with("cap_") ? name.substr(4) : name;
}

const Strings& capability_names() {
  static const Strings kNames = split(
      "chown dac_override dac_read_search fowner fsetid kill setgid setuid setpcap linux_immutable "
      "net_bind_service net_broadcast net_admin net_raw ipc_lock ipc_owner sys_module sys_rawio "
      "sys_chroot sys_ptrace sys_pacct sys_admin sys_boot sys_nice sys_resource sys_time "
      "sys_tty_config mknod lease audit_write audit_control setfcap mac_override mac_admin syslog "
      "wake_alarm block_suspend audit_read perfmon bpf checkpoint_restore",
      " ");
  return kNames;
}

void check_capabilities(const Strings& names, std::string_view key, const model::Place& place) {
  for (const std::string& written : names) {
    const std::string name = capability_name(written);
    place.require(name == "all" || std::ranges::count(capability_names(), name) > 0 ||
                      contains(written, "${"),
                  key, "Unknown capability {}.{}", quote(written),
                  did_you_mean(name, capability_names()));
  }
}

}  // namespace drover::formats
