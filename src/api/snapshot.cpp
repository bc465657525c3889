// The route by which a node gives an ended allocation's ephemeral disk to its successor's.

#include <fcntl.h>

#include "api/routes.h"
#include "client/fetcher.h"
#include "net/pipe.h"
#include "os/spawn.h"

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
    snapshot->call->agent().errands.run(
        [fetcher = &snapshot->fetcher] { return fetcher->finish(nullptr); },
        [snapshot](const Status& packed) {
          // Files that were collected meanwhile would simply not be in it.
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

}  // namespace

Routes snapshot_routes() {
  return {{Verb::kRead, "/v1/client/allocation/*/snapshot", send_snapshot, Target::kAllocsNode}};
}

}  // namespace drover::api
