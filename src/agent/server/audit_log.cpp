#include "agent/server/audit_log.h"

#include <fcntl.h>

#include <algorithm>

#include "base/check.h"
#include "io/os/archive.h"
#include "io/os/log.h"
#include "io/os/system.h"

namespace drover::server {
namespace {

using namespace cluster;

constexpr std::size_t kMostUnwritten = 64U << 20U;

std::string_view name_of(model::Mishap mishap) {
  switch (mishap) {
    case model::Mishap::kNone: return "";
    case model::Mishap::kNodeDown: return "node-down";
    case model::Mishap::kNodePurged: return "node-purged";
    case model::Mishap::kNodeForgot: return "node-forgot";
    case model::Mishap::kTimedOut: return "max-run-duration";

    case model::Mishap::kRestored: return "restore";
  }
  UNREACHABLE();
}

// Empty if the allocation has not been stopped, or has succeeded by itself.
std::string_view cause_of_stop(const Alloc& alloc) {
  if (alloc.stop() != nullptr) return name_of(alloc.stop()->cause);
  const auto* end = std::get_if<model::Ended>(&alloc.phase);
  if (end == nullptr || end->outcome == model::Outcome::kSucceeded) return "";
  if (end->mishap != model::Mishap::kNone) return name_of(end->mishap);
  return end->outcome == model::Outcome::kFailed ? "task-failure" : "by-its-node";
}

}  // namespace

Result<std::unique_ptr<AuditLog>> AuditLog::open(net::Loop& loop, Settings settings) {
  TRY(os::make_directory(settings.path.parent_path(), 0700));
  auto log = std::make_unique<AuditLog>(loop, std::move(settings));
  TRY(log->open_file());
  return log;
}

Status AuditLog::open_file() {
  file_ = TRY(os::open_file(settings_.path, O_WRONLY | O_CREAT | O_APPEND, settings_.mode));
  size_ = lseek(file_.get(), 0, SEEK_END);
  opened_at_ = os::wall_time();
  if (settings_.is_enforced)
    unsynced_.push_back(TRY(os::open_file(settings_.path.parent_path(), O_RDONLY | O_DIRECTORY)));
  return {};
}

Status AuditLog::rotate() {
  TRY(os::archive_log(settings_.path, settings_.rotate_max_files));
  reopen();
  return {};
}

Status AuditLog::flush() {
  const bool is_full =
      (settings_.rotate_bytes > 0 && size_ >= settings_.rotate_bytes) ||
      (settings_.rotate_duration > 0s && os::wall_time() - opened_at_ >= settings_.rotate_duration);
  if (file_ && size_ > 0 && is_full && !is_failing_) TRY(rotate());
  if (!file_) TRY(open_file());
  while (!unwritten_.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(write(file_.get(), unwritten_.data(), unwritten_.size()));
    if (count < 0) return os::system_error(settings_.path.native());
    unwritten_.erase(0, count);
    size_ += count;
  }
  return {};
}

void AuditLog::add(std::string_view type, const std::function<void(JsonWriter&)>& write_fields) {
  if (unwritten_.size() > kMostUnwritten) {
    ++lines_dropped_;
  } else {
    unwritten_ += json_object([&](JsonWriter& out) {
                    out.field("time", format_instant(os::wall_time())).field("type", type);
                    if (lines_dropped_ > 0)
                      out.field("lines_dropped_before", std::exchange(lines_dropped_, 0));
                    write_fields(out);
                  }) +
                  "\n";
  }
  std::ignore = check();
}

Status AuditLog::check() {
  const Status flushed = unwritten_.empty() ? Status() : flush();
  if (!std::exchange(is_failing_, !flushed) && !flushed)
    log::error("cannot write the audit log: {}", flushed.error().message);
  if (flushed || !settings_.is_enforced) return {};
  return unavailable("no change is taken while the audit log cannot be written: {}",
                     flushed.error().message);
}

void AuditLog::reopen() {
  if (file_ && settings_.is_enforced) unsynced_.push_back(std::move(file_));
  file_.close();
  sync();
}

void AuditLog::when_on_disk(std::function<void(const Status&)> then) {
  if (const Status written = check(); !written || !settings_.is_enforced) {
    then(written);
    return;
  }
  awaiting_sync_.push_back(std::move(then));
  sync();
}

void AuditLog::sync() {
  if (is_syncing_ || (awaiting_sync_.empty() && unsynced_.empty())) return;
  is_syncing_ = true;
  if (file_) unsynced_.emplace_back(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0));
  worker_.run(
      [files = std::make_shared<std::vector<os::Fd>>(std::exchange(unsynced_, {}))]() -> Status {
        for (const os::Fd& file : *files) {
          // A pipe or a terminal has no disk, and says so with EINVAL.
          if (fsync(file.get()) != 0 && errno != EINVAL)
            return os::system_error("cannot sync the audit log");
        }
        return {};
      },
      [this, waiting = std::exchange(awaiting_sync_, {})](const Status& status) {
        is_syncing_ = false;
        if (!status) log::error("{}", status.error().message);
        for (const auto& then : waiting)
          then(status ? status : unavailable("{}", status.error().message));
        sync();
      });
}

bool AuditLog::has_room_for_stranger() {
  constexpr Duration kCost = 200ms;
  constexpr int kBurst = 1000;
  const Duration now = os::time_since_boot();
  const bool has_room = strangers_paid_until_ < now + (kBurst * kCost);
  if (has_room) strangers_paid_until_ = std::max(strangers_paid_until_, now) + kCost;
  if (!has_room) ++lines_dropped_;
  return has_room;
}

void audit_refusal(AuditLog& log, const std::string& peer, const model::Node& node,
                   const Error& error) {
  if (!log.has_room_for_stranger()) return;
  log.add("denial", [&](JsonWriter& out) {
    out.object("who", [&] { out.field("node_id", node.id).field("address", peer); });
    out.field("method", "JOIN")
        .field("target", node.name.substr(0, 256))
        .field("reason", error.message);
  });
}

void AuditLog::add_stop(const cluster::Impact::Victim& victim, const model::Stop* stop) {
  add("stop", [&](JsonWriter& out) {
    out.field("cause", victim.cause)
        .field("namespace", victim.namespace_)
        .field("name", victim.name)
        .field("alloc_id", victim.alloc)
        .field("node", victim.node_name)
        .field("node_id", victim.node);
    if (stop != nullptr)
      out.field("deadline", format_instant(stop->deadline))
          .field("overrode_budget", stop->overrode_budget);
  });
}

std::function<void()> audit_changes(AuditLog& log, const State& state, const Changes& changes) {
  std::vector<std::pair<cluster::Impact::Victim, Ref<Alloc>>> stops;
  Refs<NodeRecord> joined;
  for (const auto& [serial, change] : changes) {
    if (const Ref<NodeRecord> node = as<NodeRecord>(change.after);
        node != nullptr && !node->purged &&
        (!change.before || as<NodeRecord>(change.before)->purged))
      joined.push_back(node);
    const Ref<Alloc> before = as<Alloc>(change.before);
    const Ref<Alloc> alloc = as<Alloc>(change.after);
    if (alloc == nullptr || (before != nullptr && !before->wanted()) ||
        cause_of_stop(*alloc).empty())
      continue;
    const model::JobKey& job = state.job(alloc->slot.job)->key;
    stops.push_back({{alloc->id, job.namespace_,
                      model::alloc_name(job.id, alloc->slot.group, alloc->slot.index), alloc->node,
                      state.node(alloc->node)->node.name, cause_of_stop(*alloc)},
                     alloc});
  }
  return [&log, stops = std::move(stops), joined = std::move(joined)] {
    for (const Ref<NodeRecord>& record : joined) {
      log.add("change", [&](JsonWriter& out) {
        out.object("who", [&] {
          out.field("node_id", record->node.id).field("accessor_id", record->pins.token);
        });
        out.field("method", "JOIN").field("target", record->node.name);
      });
    }
    for (const auto& [victim, alloc] : stops) log.add_stop(victim, alloc->stop());
  };
}

}  // namespace drover::server
