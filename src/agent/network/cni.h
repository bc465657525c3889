#pragma once

#include "agent/network/attachment.h"
#include "agent/network/settings.h"
#include "base/json.h"
#include "io/os/flag.h"

namespace drover::network {

// By name, each network in `cni_config_dir` as a list of plugins, or else why it cannot be used.
std::map<std::string, Result<Json>> read_cni_networks(const Settings& settings);

// The runtime's side of the CNI specification, for one attachment. Each call blocks for up to
// `cni_timeout` a plugin.
class CniChain {
 public:
  CniChain(const Settings& settings, const AttachmentFiles& files, const Attachment& attachment,
           const os::Flag& cancel);

  // Returns the last plugin's result.
  [[nodiscard]] Result<std::string> add() const;
  [[nodiscard]] Status check() const;
  [[nodiscard]] Status remove() const;

 private:
  [[nodiscard]] Result<os::Fd> await_earlier_plugins() const;
  [[nodiscard]] Json input_for(const Json& plugin, const Json& previous) const;
  [[nodiscard]] Result<Json> call(const std::string& command, const Json& plugin,
                                  const Json& previous, const os::Fd& lock) const;
  [[nodiscard]] bool passes_results() const;

  const Settings& settings_;
  const AttachmentFiles& files_;
  const Attachment& attachment_;
  const os::Flag& cancel_;
  Json config_;
  Json result_;
};

Strings addresses_in_result(const std::string& result);
model::Dns dns_in_result(const std::string& result);

}  // namespace drover::network
