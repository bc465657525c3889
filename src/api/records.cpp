// Routes for allocations and evaluations.

#include "api/listing.h"
#include "api/routes.h"
#include "api/views/views.h"
#include "cluster/jobs/status.h"
#include "os/system.h"

namespace drover::api {
namespace {

using namespace cluster;

Status list_allocs(Call& call) {
  const StubOptions options{TRY(call.flag("task_states", true)), TRY(call.flag("resources"))};
  return call.query(Table::kAllocs, [&call, options](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<Alloc>& alloc : allocs_with_prefix(call.state(), call.parameter("prefix"))) {
      add_entry(call, alloc->slot.job, alloc, entries, [&, alloc](JsonWriter& to) {
        write_alloc_stub(to, call.state(), *alloc, options);
      });
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_alloc(Call& call) {
  return about_record(call, Table::kAllocs, &State::alloc, "alloc",
                      [&call](JsonWriter& out, const Alloc& alloc) {
                        write_alloc(out, call.state(), alloc);
                        return Status();
                      });
}

Status stop_alloc(Call& call) {
  const auto receipt = TRY(
      call.cluster().stop_alloc(TRY(call.subject_id()), TRY(urgency_of(call)), os::wall_time()));
  call.reply_durably(json_object([&](JsonWriter& out) {
    out.field("EvalID", receipt.eval).field("Index", call.state().counters().index);
  }));
  return {};
}

Status list_evals(Call& call) {
  return call.query(Table::kEvals, [&call](JsonWriter& out) {
    const std::string job = call.parameter("job");
    const std::string status = call.parameter("status");
    std::vector<Entry> entries;
    for (const Ref<Eval>& eval : evals_with_prefix(call.state(), call.parameter("prefix"))) {
      if (!job.empty() && job != call.state().job(eval->job)->key.id) continue;
      if (!status.empty() && status != name_of(eval->status)) continue;
      add_entry(call, eval->job, eval, entries,
                [&, eval](JsonWriter& to) { write_eval(to, call.state(), *eval); });
    }
    return write_page(call, std::move(entries), out);
  });
}

Status read_eval(Call& call) {
  return about_record(call, Table::kEvals, &State::eval, "eval",
                      [&call](JsonWriter& out, const Eval& eval) {
                        write_eval(out, call.state(), eval);
                        return Status();
                      });
}

Status list_eval_allocs(Call& call) {
  const Uuid id = TRY(call.subject_id());
  return call.query(Table::kAllocs, [&call, id](JsonWriter& out) {
    const Ref<Eval> eval = call.state().eval(id);
    out.array(eval == nullptr ? Refs<Alloc>{} : call.state().allocs_of(eval->job),
              [&](const Ref<Alloc>& alloc) {
                if (alloc->eval == id) write_alloc_stub(out, call.state(), *alloc);
              });
    return Status();
  });
}

}  // namespace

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
