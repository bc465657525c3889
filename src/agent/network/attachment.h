#pragma once

#include "base/uuid.h"
#include "io/os/files.h"
#include "model/network.h"

namespace drover::network {

struct PortMapping {
  std::string host_ip;  // Empty for every address of the node.
  int host_port = 0;
  int port = 0;
};
DESCRIBE(PortMapping, host_ip, host_port, port)

// What is made on the machine for one allocation's network. no-leftovers: it is written to a file
// before anything is made, and says enough to undo it with no job at hand.
struct Attachment {
  std::string alloc;
  std::string mode;
  Strings addresses{};
  std::vector<PortMapping> ports{};
  // These are for CNI. The plugins that made a network also undo it, whatever its file says by
  // then.
  std::string cni_config{};
  std::string cni_args{};
  std::string cni_result{};

  [[nodiscard]] bool is_cni() const { return mode.starts_with(model::kCniPrefix); }
  [[nodiscard]] bool is_on_bridge() const {
    return mode == model::kBridge || mode == model::kClusterNetwork;
  }
  // The address or the port that both need, as in "port 80". Empty if there is none.
  [[nodiscard]] std::string conflict_with(const Attachment& other) const;
};
DESCRIBE(Attachment, alloc, mode, addresses, ports, cni_config, cni_args, cni_result)

// A folder for each attachment, with its record and its namespace.
class AttachmentFiles {
 public:
  explicit AttachmentFiles(os::Path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] os::Path folder_of(const std::string& alloc) const { return folder_ / alloc; }
  [[nodiscard]] os::Path namespace_of(const std::string& alloc) const {
    return folder_of(alloc) / "namespace";
  }
  [[nodiscard]] std::vector<Attachment> read_all() const;
  [[nodiscard]] Status write(const Attachment& attachment) const;
  [[nodiscard]] Status remove(const std::string& alloc) const;

 private:
  os::Path folder_;
};

}  // namespace drover::network
