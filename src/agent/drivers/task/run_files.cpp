#include "agent/drivers/task/run_files.h"

#include <fcntl.h>

#include <set>

#include "agent/drivers/docker/engine.h"
#include "agent/drivers/task/pinned_mounts.h"
#include "agent/drivers/task/start.h"
#include "base/check.h"
#include "io/os/spawn.h"

namespace drover::client {
namespace {

constexpr std::string_view kRecord = ".record";
constexpr std::string_view kControl = ".control";
constexpr std::string_view kPins = ".mounts";

std::string describe_failure(const shim::Record& record, const std::string& program) {
  const std::string name = program.empty() ? "the command" : quote(program);
  const std::string detail = record.detail.get();
  const auto failed_to = [&](std::string_view what, std::string_view object) {
    return fmt::format("failed to {} {}: {}", what, object,
                       std::generic_category().message(record.error_number));
  };
  switch (record.failed_step) {
    case shim::StartStep::kFork: return failed_to("create a process for", name);
    case shim::StartStep::kLimits:
      return failed_to("set the limits of", detail.empty() ? name : name + " in " + detail);
    case shim::StartStep::kUser: return failed_to("switch user for", name);
    case shim::StartStep::kDirectory:
      return failed_to("enter the working directory", quote(detail));
    case shim::StartStep::kIsolation: return failed_to("isolate", name);
    case shim::StartStep::kNetwork: return failed_to("enter the network of", name);
    case shim::StartStep::kMount: return failed_to("mount", detail);
    case shim::StartStep::kEngine:
      return "failed to start the container: " + docker::complaint_in(detail);
    case shim::StartStep::kExec:
      if (record.error_number != ENOENT || program.empty() || contains(program, "/"))
        return failed_to("execute", name);
      return fmt::format("the command {} is not in the task's directory or on its PATH", name);
  }
  UNREACHABLE();
}

}  // namespace

node::StartFailed start_failure(const shim::Record& record, const std::string& program) {
  using enum shim::StartStep;
  const shim::StartStep step = record.failed_step;
  const int number = record.error_number;
  const bool may_pass = step == kFork || step == kMount || step == kEngine || number == ENOMEM ||
                        number == EAGAIN || number == ETXTBSY || number == ENFILE || number == EIO;
  return {"Driver Failure", describe_failure(record, program), may_pass};
}

Result<RunFiles> RunFiles::open(os::Path directory, os::Path shim_program) {
  if (access(shim_program.c_str(), X_OK) != 0) {
    return os::system_error("drover-shim must stand beside drover: " + shim_program.native());
  }
  TRY(os::make_directory(directory, 0700));
  RunFiles files;
  files.directory_ = std::move(directory);
  files.shim_program_ = std::move(shim_program);
  for (const node::RunId id : files.list()) {
    const Result<shim::Record> record = files.read_record(id);
    if (record && record->version > shim::kRecordVersion)
      return unavailable("{} has format version {}, and this Drover reads only up to version {}",
                         files.path_of(id, kRecord).native(), record->version,
                         shim::kRecordVersion);
  }
  return files;
}

os::Path RunFiles::path_of(node::RunId id, std::string_view suffix) const {
  return directory_ / name_of(id).append(suffix);
}

std::vector<node::RunId> RunFiles::list() const {
  std::set<node::RunId> runs;
  const auto names =
      os::Directory::open(directory_).and_then([](const os::Directory& d) { return d.list(""); });
  for (const std::string& name : names.value_or(Strings{})) {
    const std::optional<node::RunId> id = parse_run_name(os::Path(name).stem().native());
    if (id && (name.ends_with(kRecord) || name.ends_with(kPins))) runs.insert(*id);
  }
  return {runs.begin(), runs.end()};
}

Result<RunFiles::Spawned> RunFiles::spawn(node::RunId id, Prepared prepared) const {
  const os::Fd instructions = TRY(os::file_holding(prepared.launch.encode()));
  const os::Fd record = TRY(os::open_file(path_of(id, kRecord), O_RDWR | O_CREAT | O_EXCL));
  TRY(os::write_all(record.get(), std::string(sizeof(shim::Record), '\0')));
  const os::Path fifo = path_of(id, kControl);
  if (mkfifo(fifo.c_str(), 0600) != 0) return os::system_error(fifo.native());
  // Open for writing too, so that the shim sees no end of file while the agent is away.
  const os::Fd commands = TRY(os::open_file(fifo, O_RDWR | O_NONBLOCK));
  os::Fd control = TRY(connect(id));
  os::Ends ready = TRY(os::make_pipe());
  TRY(os::spawn({.arguments = {shim_program_, name_of(id)},
                 .fds = {-1, -1, -1, instructions.get(), record.get(), commands.get(),
                         ready.writer.get(), prepared.logs.get(), prepared.held.get()},
                 .inherits_environment = false}));
  return Spawned{std::move(control), std::move(ready.reader)};
}

Result<os::Fd> RunFiles::connect(node::RunId id) const {
  os::Fd fifo(::open(path_of(id, kControl).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  if (fifo) return fifo;
  return errno == ENXIO ? not_found("the shim has gone") : os::system_error(name_of(id));
}

Result<shim::Record> RunFiles::read_record(node::RunId id) const {
  shim::Record record;
  const Result<os::Fd> file = os::open_file(path_of(id, kRecord), O_RDONLY);
  if (!file && file.error().code != Error::Code::kNotFound) return Failure(file.error());
  if (file && pread(file->get(), &record, sizeof record, 0) < 0)
    return os::system_error(name_of(id));
  return record;
}

os::Path RunFiles::pins_of(node::RunId id) const { return path_of(id, kPins); }

void RunFiles::remove(node::RunId id) const {
  remove_pinned_mounts(pins_of(id));
  unlink(path_of(id, kControl).c_str());
  unlink(path_of(id, kRecord).c_str());
}

}  // namespace drover::client
