#pragma once

#include <atomic>
#include <mutex>

#include "agent/network/shared_parts.h"
#include "core/node/effects.h"
#include "io/net/loop.h"
#include "io/os/flag.h"

namespace drover::network {

// Makes and undoes the networks of a node's allocations, and keeps them in repair. All that it
// makes is in the kernel, and so carries traffic while the agent is dead.
class Networks {
 public:
  using Tell = std::function<void(node::StartProgress)>;

  // `on_change` is called on the loop when modes() has changed.
  Networks(net::Loop& loop, Settings settings, net::Callback on_change);
  Networks(const Networks&) = delete;
  Networks& operator=(const Networks&) = delete;
  ~Networks() { is_closing_.raise(); }

  // These are for the loop.
  [[nodiscard]] const StringMap& modes() const { return modes_; }
  [[nodiscard]] std::vector<Uuid> allocs() const;
  void follow(const node::FollowPeers& news);
  // Returns at once. It goes on trying until it has succeeded.
  void undo(Uuid alloc);
  // For an agent that will not return. Calls `done` once nothing of its networks is left.
  void remove_all(const net::Callback& done);

  // Any thread may call these.
  // Blocks, and returns the addresses that a CNI plugin has given.
  Result<Strings> make(const node::SetUp& order, const os::Flag& called_off, const Tell& tell);
  [[nodiscard]] os::Path namespace_of(Uuid alloc) const {
    return files_.namespace_of(alloc.text());
  }
  // What a CNI plugin has named.
  [[nodiscard]] model::Dns dns_of(Uuid alloc) const;

 private:
  [[nodiscard]] Result<Attachment> attachment_for(const node::SetUp& order) const;
  [[nodiscard]] std::optional<Attachment> find(const std::string& alloc) const;
  Status claim(const Attachment& attachment, const os::Flag& called_off, const Tell& tell);
  Status connect_to_bridge(const Attachment& attachment);
  Result<Strings> add_by_plugins(Attachment attachment, const os::Flag& called_off);
  Status take_apart(const std::string& alloc, const os::Flag& cancel);
  void undo_after(Duration delay, const std::string& alloc);
  void forget_unmapped_flows();
  void check_plugins();
  void tend();
  void survey();

  net::Loop& loop_;
  Settings settings_;
  net::Callback on_change_;
  AttachmentFiles files_;
  os::Flag is_closing_;
  StringMap modes_;
  std::set<std::string> leaving_;
  std::string cluster_range_;
  net::Timer next_tending_;
  net::Timer next_survey_;
  bool may_join_ = false;  // Only the tender's thread uses this and the next.
  std::string trouble_;

  // The loop takes only the first of these, which is never held across a call that may block.
  mutable std::mutex list_mutex_;
  std::mutex mutex_;  // For `shared_`. A change to `attachments_` needs both, and this one first.
  Attachments attachments_;
  SharedParts shared_;
  std::atomic<bool> has_new_ports_ = false;

  net::Worker tender_;
  net::Worker remover_;
  net::BlockingTasks plugins_;
};

}  // namespace drover::network
