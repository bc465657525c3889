#include "programs/lifecycle/cloud/status.h"

#include "base/json_writer.h"
#include "programs/lifecycle/cloud/hook_status.h"

namespace drover::cloud {
namespace {

api::types::Reason on_wall_clock(model::Reason reason, Now now) {
  if (reason.since) reason.since = now.wall_at(*reason.since);
  if (reason.until) reason.until = now.wall_at(*reason.until);
  return api::types::reason_view(reason);
}

}  // namespace

std::string status_json(const hooks::Handler& handler, Now now) {
  std::vector<HookStatus> rows;
  for (const auto& [instance, termination] : handler.terminations()) {
    const hooks::Record& record = termination.record();
    HookStatus row{.InstanceID = instance,
                   .Kind = std::string(record.kind()),
                   .Node = record.node,
                   .Step = std::string(name_of(record.step)),
                   .Attempt = record.attempt};
    if (const auto deadline = record.deadline(); deadline && record.step < hooks::Step::kRemoving) {
      row.Deadline = now.wall_at(*deadline);
      row.TimeLeft = std::max<Duration>(*deadline - now.steady, 0s);
    }
    if (const auto reason = termination.reason(handler.settings(), now.steady))
      row.Reason = on_wall_clock(*reason, now);
    for (const hooks::Hold& hold :
         record.holds.empty() ? std::vector<hooks::Hold>(1) : record.holds) {
      row.Group = hold.notice.group;
      row.Hook = hold.notice.hook;
      row.Heartbeating =
          record.is_held() && hold.is_open() && record.release == hooks::Release::kNone;
      row.Result = name_of(hold.ending);
      rows.push_back(row);
    }
  }
  return json_text(rows);
}

}  // namespace drover::cloud
