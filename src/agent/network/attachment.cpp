#include "agent/network/attachment.h"

#include "base/reflect.h"
#include "base/subnet.h"
#include "io/netlink/namespaces.h"
#include "io/os/directory.h"

namespace drover::network {

std::string Attachment::conflict_with(const Attachment& other) const {
  if (is_on_bridge() && other.is_on_bridge() &&
      first_address(addresses) == first_address(other.addresses))
    return "address " + first_address(addresses);
  const auto shared = std::ranges::find_first_of(
      ports, other.ports, [](const PortMapping& a, const PortMapping& b) {
        return a.host_port == b.host_port && a.host_ip == b.host_ip;
      });
  return shared == ports.end() ? "" : fmt::format("port {}", shared->host_port);
}

// A record that a loss of power has cut short stands for nothing that outlives a reboot.
std::vector<Attachment> AttachmentFiles::read_all() const {
  std::vector<Attachment> all;
  const auto names = os::Directory::open(folder_).and_then(
      [](const os::Directory& folder) { return folder.list(""); });
  for (const std::string& name : names.value_or(Strings{})) {
    if (!Uuid::parse(name)) continue;
    const Json json =
        os::read_file(folder_of(name) / "record.json").and_then(parse_json).value_or(nullptr);
    std::ignore =
        reflect::read<reflect::Keys::kMember>(json, all.emplace_back(Attachment{name, ""}));
  }
  return all;
}

// Only a plugin may leave something on disk, so only its record must wait for the disk.
Status AttachmentFiles::write(const Attachment& attachment) const {
  JsonWriter out;
  reflect::write<reflect::Keys::kMember>(out, attachment);
  const os::Path folder = folder_of(attachment.alloc);
  TRY(os::make_directory(folder_, 0700));
  TRY(os::make_directory(folder, 0700));
  if (attachment.is_cni()) return os::write_file_durably(folder / "record.json", out.take());
  return TRY(os::Directory::open(folder)).write_file("record.json", out.take(), 0600, {});
}

Status AttachmentFiles::remove(const std::string& alloc) const {
  netlink::remove_namespace(namespace_of(alloc));
  const Status removed = os::remove_tree(folder_of(alloc));
  return removed || removed.error().code == Error::Code::kNotFound ? Status() : removed;
}

}  // namespace drover::network
