// The route by which a node gives an ended allocation's ephemeral disk to its successor's.

#include <fcntl.h>

#include "agent/api/routes/routes.h"
#include "agent/client/fetcher.h"
#include "agent/client/setup/disk.h"
#include "io/net/pipe.h"
#include "io/os/spawn.h"

namespace drover::api {
namespace {

struct Snapshot {
  Snapshot(Call& asker, client::Fetcher packer, os::Fd archive)
      : call(asker.shared_from_this()),
        fetcher(std::move(packer)),
        pipe(asker.agent().loop, std::move(archive)) {}

  std::shared_ptr<Call> call;
  client::Fetcher fetcher;
  net::Pipe pipe;
};

// An answer that is dropped before its end tells the reader that the archive is not whole.
void pump(const std::shared_ptr<Snapshot>& snapshot) {
  snapshot->pipe.read([snapshot](std::string_view bytes) {
    if (!bytes.empty()) {
      snapshot->call->exchange().write(bytes, [snapshot] { pump(snapshot); });
      return;
    }
    snapshot->call->agent().blocking_tasks.run(
        [fetcher = &snapshot->fetcher] { return fetcher->finish(nullptr); },
        [snapshot](const Status& packed) {
          // If the allocation was collected meanwhile, the archive may silently lack files, so the
          // answer is not completed.
          if (packed && local_alloc(*snapshot->call)) snapshot->call->exchange().end();
        });
  });
}

Status send_snapshot(Call& call) {
  const client::Client& client = *call.agent().client;
  const node::Alloc* alloc = TRY(local_alloc(call));
  if (!alloc->outcome) return unavailable("it has not exited");
  const Result<os::Directory> folder =
      os::Directory::open(client.alloc_root() / alloc->assignment.id.text());
  if (!folder || !folder->has_directory(client::kDataPath)) return not_found("its files are gone");
  const model::Group& group = *client.runner().job_of(*alloc).find_group(alloc->assignment.group);
  os::Ends pipe = TRY(os::make_pipe());
  client::Fetcher fetcher = TRY(client::Fetcher::start(
      client.fetch_program(), {.verb = fetch::kPack, .paths = client::lasting_paths(group)},
      folder->fd(), pipe.writer.get()));
  const auto snapshot =
      std::make_shared<Snapshot>(call, std::move(fetcher), std::move(pipe.reader));
  call.exchange().begin(call.response("", "application/x-tar"), [snapshot] { pump(snapshot); });
  return {};
}

// A successor that never started may not have taken the disk over, so later successors may ask too.
bool is_for_its_heir(const Call& call) {
  const auto donor = call.state().alloc(call.subject_id().value_or(Uuid{}));
  if (!call.is_nodes_own() || donor == nullptr) return false;
  for (auto heir = call.state().alloc(donor->next); heir != nullptr;
       heir = call.state().alloc(heir->next)) {
    const model::Group& group =
        *call.state().version(heir->version)->spec.find_group(heir->slot.group);
    if (heir->node == call.sender().node && !heir->ended() && group.ephemeral_disk.migrate)
      return true;
    if (heir->has_started()) break;
  }
  return false;
}

}  // namespace

Routes disk_routes() {
  using namespace needs;
  return {{Verb::kRead, "/v1/client/allocation/*/snapshot", send_snapshot,
           kManagement.or_else(is_for_its_heir), Target::kAllocsNode}};
}

}  // namespace drover::api
