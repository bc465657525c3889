#include "programs/lifecycle/cloud/status.h"

#include "base/json_writer.h"
#include "formats/reason_json.h"

namespace drover::cloud {
namespace {

void write_times(JsonWriter& out, const hooks::Record& record, Now now) {
  const std::optional<Instant> deadline =
      record.step < hooks::Step::kRemoving ? record.deadline() : std::nullopt;
  deadline ? out.field("Deadline", now.wall_at(*deadline))
                 .field("TimeLeft", std::max<Duration>(*deadline - now.steady, 0s))
           : out.field("Deadline", nullptr).field("TimeLeft", nullptr);
}

void write_reason(JsonWriter& out, model::Reason reason, Now now) {
  if (reason.since) reason.since = now.wall_at(*reason.since);
  if (reason.until) reason.until = now.wall_at(*reason.until);
  formats::write_reason(out, reason);
}

}  // namespace

std::string status_json(const hooks::Handler& handler, Now now) {
  JsonWriter out;
  out.array([&] {
    for (const auto& [instance, termination] : handler.terminations()) {
      const hooks::Record& record = termination.record();
      const std::optional<model::Reason> reason =
          termination.reason(handler.settings(), now.steady);
      for (const hooks::Hold& hold :
           record.holds.empty() ? std::vector<hooks::Hold>(1) : record.holds) {
        out.object([&] {
          out.field("InstanceID", instance)
              .field("Kind", record.kind())
              .field("Group", hold.notice.group)
              .field("Hook", hold.notice.hook)
              .field("Node", record.node)
              .field("Step", name_of(record.step))
              .field("Attempt", record.attempt)
              .field("Heartbeating",
                     record.is_held() && hold.is_open() && record.release == hooks::Release::kNone)
              .field("Result", name_of(hold.ending));
          write_times(out, record, now);
          reason ? write_reason(out.key("Reason"), *reason, now) : out.key("Reason").value(nullptr);
        });
      }
    }
  });
  return out.take();
}

}  // namespace drover::cloud
