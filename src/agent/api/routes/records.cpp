// Routes for allocations and evaluations.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "agent/api/views/views.h"
#include "core/cluster/jobs/requests.h"
#include "core/cluster/jobs/status.h"
#include "io/os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

Status list_allocs(Call& call) {
  const StubOptions options{TRY(call.flag("task_states", true)), TRY(call.flag("resources"))};
  return call.query(Topic::kAllocs, [&call, options](JsonWriter& out) -> Status {
    return write_all<Alloc>(call, out, TRY(has_asked_status(call)),
                            [&](JsonWriter& to, const Alloc& alloc) {
                              write_json(to, alloc_stub_view(call.state(), alloc, options));
                            });
  });
}

Status read_alloc(Call& call) {
  return about_record(call, Topic::kAllocs, &State::alloc, "alloc",
                      [&call](JsonWriter& out, const Alloc& alloc) {
                        write_json(out, alloc_view(call.state(), alloc));
                        return Status();
                      });
}

Status stop_alloc(Call& call) {
  if (TRY(call.flag("within_budget")))
    TRY(cluster::check_budget(call.state(), TRY(call.subject_id()), os::wall_time()));
  const auto receipt = TRY(cluster::stop_alloc(call.cluster(), TRY(call.subject_id()),
                                               TRY(urgency_of(call)), os::wall_time()));
  call.reply_durably(
      json_text(types::EvalReceipt{receipt.eval.text(), call.state().counters().index}));
  return {};
}

Status list_evals(Call& call) {
  return call.query(Topic::kEvals, [&call](JsonWriter& out) -> Status {
    const std::string job = call.parameter("job");
    const std::string status = call.parameter("status");
    static const Strings kKnown{"", "pending", "blocked", "complete", "failed", "canceled"};
    if (std::ranges::count(kKnown, status) == 0)
      return invalid("no evaluation has the status {}.{}", quote(status),
                     did_you_mean(status, kKnown));
    const auto keep = [&](const Eval& eval) {
      return (status.empty() || status == name_of(eval.status)) &&
             (job.empty() || job == call.state().job(eval.job)->key.id);
    };
    return write_all<Eval>(call, out, keep, [&](JsonWriter& to, const Eval& eval) {
      write_json(to, eval_view(call.state(), eval));
    });
  });
}

Status read_eval(Call& call) {
  return about_record(call, Topic::kEvals, &State::eval, "eval",
                      [&call](JsonWriter& out, const Eval& eval) {
                        write_json(out, eval_view(call.state(), eval));
                        return Status();
                      });
}

Status list_eval_allocs(Call& call) {
  const Uuid id = TRY(call.subject_id());
  const auto job = [&call, id]() -> Serial {
    const Ref<Eval> eval = call.state().eval(id);
    return eval == nullptr ? 0 : eval->job;
  };
  return list_allocs_where(call, job, [id](const Alloc& alloc) { return alloc.eval == id; });
}

}  // namespace

Status list_allocs_where(Call& call, std::function<model::Serial()> job,
                         std::function<bool(const model::Alloc&)> keep) {
  const AllocTest has_status = TRY(has_asked_status(call));
  return call.query(
      Topic::kAllocs,
      [&call, has_status, job = std::move(job), keep = std::move(keep)](JsonWriter& out) -> Status {
        const Serial serial = job();
        Refs<Alloc> allocs = serial == 0 ? Refs<Alloc>{} : call.state().allocs_of(serial);
        std::erase_if(
            allocs, [&](const Ref<Alloc>& alloc) { return !keep(*alloc) || !has_status(*alloc); });
        return write_some(call, out, allocs, [&](JsonWriter& to, const Alloc& alloc) {
          write_json(to, alloc_stub_view(call.state(), alloc));
        });
      });
}

Routes record_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/allocations", list_allocs, in_namespace("read-job")},
          {kRead, "/v1/allocation/*", read_alloc, of_alloc("read-job")},
          {kWrite, "/v1/allocation/*/stop", stop_alloc, of_alloc("alloc-lifecycle")},
          {kRead, "/v1/evaluations", list_evals, in_namespace("read-job")},
          {kRead, "/v1/evaluation/*", read_eval, of_eval("read-job")},
          {kRead, "/v1/evaluation/*/allocations", list_eval_allocs, of_eval("read-job")}};
}

}  // namespace drover::api
