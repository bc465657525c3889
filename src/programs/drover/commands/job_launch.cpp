// job dispatch and job periodic force.

#include <unistd.h>

#include "agent/api/types/receipts.h"
#include "base/base64.h"
#include "io/os/files.h"
#include "model/launch.h"
#include "programs/cli/output.h"
#include "programs/drover/monitor.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

ExitCode follow(Session& session, const types::LaunchReceipt& reply, const Invocation& invocation) {
  print("Launched Job ID: {}\n", reply.DispatchedJobID);
  return monitor(session, reply.EvalID, invocation);
}

ExitCode force(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  return follow(
      session,
      TRY(session.put<types::LaunchReceipt>(job_path(id, "/periodic/force"), JsonObject{})),
      invocation);
}

// The payload reaches the task byte for byte.
Result<std::string> read_payload(const std::string& source) {
  if (source.empty()) return "";
  return os::read_input(source, model::kMaxPayload);
}

ExitCode dispatch(const Invocation& invocation) {
  JsonObject meta;
  for (const auto& [key, value] : TRY(invocation.pairs("meta"))) meta[key] = value;
  const std::string payload = TRY(read_payload(invocation.argument(1)));
  Session session = TRY(Session::open(invocation));
  const std::string id = TRY(session.find_job(invocation.argument(0)));
  const auto reply = TRY(session.put<types::LaunchReceipt>(
      job_path(id, "/dispatch"),
      {{"Payload", encode_base64(payload)},
       {"Meta", meta},
       {"IdPrefixTemplate", invocation.value("id-prefix-template")},
       {"Priority", TRY(invocation.number("priority", 0))}},
      {{"idempotency_token", invocation.value("idempotency-token")}}));
  return follow(session, reply, invocation);
}

}  // namespace

Commands job_launch_commands() {
  return {{"job periodic force",
           "JOB",
           "Launch a periodic job now",
           "It launches even under prohibit_overlap.",
           {detach_flag(), verbose_flag()},
           force},
          {"job dispatch",
           "JOB [PAYLOAD]",
           "Launch a parameterized job",
           "PAYLOAD is a file of at most 16 KiB, or - for standard input.",
           {{"meta", "KEY=VALUE", "Add to the job's meta. May be repeated."},
            {"idempotency-token", "TOKEN", "Launch nothing if a child with this token exists."},
            {"id-prefix-template", "TEXT", "Put this into the child's id."},
            {"priority", "N", "The child's priority, in place of the job's."},
            detach_flag(),
            verbose_flag()},
           dispatch}};
}

}  // namespace drover::cli
