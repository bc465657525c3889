#pragma once

#include "base/json_writer.h"
#include "cluster/cluster.h"
#include "os/files.h"

namespace drover::server {

// A file of JSON lines. Each is handed to the kernel before add() returns.
class AuditLog {
 public:
  struct Settings {
    os::Path path;
    mode_t mode = 0600;
    bool is_enforced = true;
    std::int64_t rotate_bytes = 0;  // 0 for no limit, in all three.
    Duration rotate_duration{};
    int rotate_max_files = 0;
  };

  static Result<std::unique_ptr<AuditLog>> open(Settings settings);
  explicit AuditLog(Settings settings) : settings_(std::move(settings)) {}

  // `write_fields` adds to "time" and "type". A line that cannot be written is kept until it can.
  void add(std::string_view type, const std::function<void(JsonWriter&)>& write_fields);
  void add_stop(const cluster::Cluster::Impact::Victim& victim, const model::Stop* stop = nullptr);
  // An error while it is enforced, and lines are waiting.
  Status check();
  // For a file that something else has rotated.
  void reopen() { file_.close(); }

 private:
  Status flush();
  Status open_file();
  Status rotate();

  Settings settings_;
  os::Fd file_;
  std::int64_t size_ = 0;
  Instant opened_at_{};
  std::string unwritten_;
  std::uint64_t lines_dropped_ = 0;
  bool is_failing_ = false;
};

// Notes each allocation that `changes` stop or give up, and gives the call that logs them.
// Requires: `state` is as it was right after them.
std::function<void()> audit_stops(AuditLog& log, const cluster::State& state,
                                  const cluster::Changes& changes);

}  // namespace drover::server
