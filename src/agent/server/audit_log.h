#pragma once

#include "base/json_writer.h"
#include "core/cluster/restores/impact.h"
#include "io/net/loop.h"
#include "io/os/files.h"

namespace drover::server {

// A file of JSON lines. Each is handed to the kernel before add() returns.
class AuditLog {
 public:
  struct Settings {
    os::Path path;
    mode_t mode = 0600;
    bool is_enforced = true;
    std::int64_t rotate_bytes = 0;  // 0 means no limit, here and in the next two fields.
    Duration rotate_duration{};
    int rotate_max_files = 0;
  };

  static Result<std::unique_ptr<AuditLog>> open(net::Loop& loop, Settings settings);
  AuditLog(net::Loop& loop, Settings settings) : settings_(std::move(settings)), worker_(loop) {}

  // `write_fields` adds to "time" and "type". A line that cannot be written is kept until it can.
  void add(std::string_view type, const std::function<void(JsonWriter&)>& write_fields);
  // Rate-limits lines about failed requests from unknown callers, so that they cannot fill the
  // disk. Returns whether to add such a line, and counts it if not.
  bool has_room_for_stranger();
  void add_stop(const cluster::Impact::Victim& victim, const model::Stop* stop = nullptr);
  // Fails if the log is enforced and has lines that could not be written yet.
  Status check();
  // Reopens the file, after an external tool has rotated it.
  void reopen();
  // Calls `then` once all lines so far are on disk, or cannot be written. If the log is not
  // enforced, calls it at once.
  void when_on_disk(std::function<void(const Status&)> then);

 private:
  Status flush();
  Status open_file();
  Status rotate();
  void sync();

  Settings settings_;
  os::Fd file_;
  std::int64_t size_ = 0;
  Instant opened_at_{};
  std::string unwritten_;
  std::uint64_t lines_dropped_ = 0;
  bool is_failing_ = false;
  Duration strangers_paid_until_{};
  // One sync runs at a time, and all that comes meanwhile shares the next.
  std::vector<std::function<void(const Status&)>> awaiting_sync_;
  std::vector<os::Fd> unsynced_;  // Files that have been closed, and the folder of a new one.
  bool is_syncing_ = false;
  net::Worker worker_;
};

void audit_refusal(AuditLog& log, const std::string& peer, const model::Node& node,
                   const Error& error);
// Notes each allocation that `changes` stop or give up, and each node that they let in, and gives
// the call that logs them. Requires: `state` is as it was right after them.
std::function<void()> audit_changes(AuditLog& log, const cluster::State& state,
                                    const cluster::Changes& changes);

}  // namespace drover::server
