// Routes for job sets.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "agent/api/views/views.h"
#include "core/cluster/jobs/admission.h"
#include "core/cluster/sets/requests.h"
#include "formats/set_file.h"
#include "io/os/system.h"
#include "model/validate.h"

namespace drover::api {
namespace {

using namespace cluster;

// With `uid`, this also finds a set that has just been deleted, so that its verdict can still be
// read.
Result<Ref<SetRecord>> asked_set(const Call& call) {
  const std::string uid = call.parameter("uid");
  Ref<SetRecord> set = uid.empty() ? call.state().set(call.job_key())
                                   : call.state().set(Uuid::parse(uid).value_or(Uuid{}));
  if (set == nullptr || set->key != call.job_key()) return not_found("job set not found");
  return set;
}

// A set's counts are derived from its child jobs, so a change to any job counts too.
Call::IndexOf index_of_sets(const Call& call) {
  return [&call] {
    return std::max(call.state().last_change(Topic::kSets), call.state().last_change(Topic::kJobs));
  };
}

Status read_set(Call& call) {
  return call.query(index_of_sets(call), [&call](JsonWriter& out) -> Status {
    write_json(out, set_view(call.state(), *TRY(asked_set(call))));
    return {};
  });
}

Status list_members(Call& call) {
  return call.query(index_of_sets(call), [&call](JsonWriter& out) -> Status {
    const State& state = call.state();
    Refs<Alloc> members;
    const AllocTest has_status = TRY(has_asked_status(call));
    for (const Ref<JobRecord>& job : state.jobs_in(TRY(asked_set(call))->serial))
      std::ranges::copy_if(state.allocs_of(job->serial), std::back_inserter(members),
                           std::cref(has_status),
                           [](const Ref<Alloc>& alloc) -> const Alloc& { return *alloc; });
    return write_some(call, out, members, [&](JsonWriter& to, const Alloc& alloc) {
      write_json(to, alloc_stub_view(state, alloc));
    });
  });
}

Status list_sets(Call& call) {
  return call.query(index_of_sets(call), [&call](JsonWriter& out) {
    std::vector<Entry> entries;
    for (const Ref<SetRecord>& set : call.state().sets()) {
      if (set->deleted_at || !call.lists(set->key.namespace_, "list-jobs") ||
          !set->key.id.starts_with(call.parameter("prefix")))
        continue;
      entries.push_back({token_of(set->key), [&call, set](JsonWriter& to) {
                           write_json(to, set_stub_view(call.state(), *set));
                         }});
    }
    return write_page(call, std::move(entries), out);
  });
}

Strings warnings_about(const Call& call, const formats::SetFile& file) {
  Strings warnings = file.warnings;
  std::size_t examined = 0;
  for (const model::JobSet& set : file.sets) {
    if (const Ref<SetRecord> old = call.state().set(set.key); old != nullptr && old->verdict)
      warnings.push_back(
          fmt::format("The job set {} has {} already. To run it again, delete it first",
                      quote(set.key.id), old->state()));
    for (const model::ReplicatedJob& kind : set.replicated_jobs) {
      // Only the first few jobs are checked against the cluster, since each check may visit every
      // node.
      if (++examined <= model::kMaxReplicatedJobs)
        std::ranges::move(cluster::warnings_for(call.cluster(), kind.job),
                          std::back_inserter(warnings));
      std::ranges::move(model::warnings_for(kind.job), std::back_inserter(warnings));
    }
  }
  return warnings;
}

types::SubmittedSet receipt_for(const cluster::State& state, const model::JobSet& set) {
  const Ref<SetRecord> stored = state.set(set.key);
  return {.Name = set.key.id,
          .Namespace = set.key.namespace_,
          .UID = stored == nullptr ? "" : stored->id.text(),
          .Suspended = set.suspend.value_or(stored != nullptr && stored->is_suspended),
          .TTLSeconds = set.ttl ? std::optional(*set.ttl / 1s) : std::nullopt};
}

Result<std::string> submit(Call& call, formats::SetFile file, bool is_trial) {
  const std::string& region = call.agent().identity.region;
  for (model::JobSet& set : file.sets) {
    call.note_object(set.key.namespace_ + "/" + set.key.id);
    if (!call.may(is_trial ? "read-job" : "register-job", set.key.namespace_)) return denied();
    for (model::ReplicatedJob& kind : set.replicated_jobs) {
      if (!is_trial) TRY(check_volumes(call, kind.job));
      TRY(confine_host_paths(call, kind.job, is_trial));
      if (kind.job.region != "global" && kind.job.region != region)
        return invalid("No path to region {}", quote(kind.job.region));
      kind.job.region = region;
    }
  }
  const Strings warnings = warnings_about(call, file);
  TRY(is_trial ? cluster::check_sets(call.cluster().state(), file.sets)
               : cluster::register_sets(call.cluster(), file.sets, os::wall_time()));
  return json_text(types::SubmittedSets{
      views_of(file.sets, [&](const model::JobSet& set) { return receipt_for(call.state(), set); }),
      model::summarize_warnings(warnings), call.state().counters().index});
}

// A large file takes long to read, which must not hold up the loop.
template <bool IsTrial>
Status take_manifest(Call& call) {
  call.agent().worker.run(
      [name = call.parameter("filename", "manifest"), text = call.text(),
       namespace_name = call.namespace_name(), classes = call.cluster().config().priority_class] {
        return formats::read_sets(name, text, {namespace_name, &classes});
      },
      [self = call.shared_from_this()](Result<formats::SetFile> file) {
        if (const Status health = self->health(); !health || !file) {
          self->refuse(health ? file.error() : health.error());
          return;
        }
        self->reply_durably(submit(*self, *std::move(file), IsTrial));
      });
  return {};
}

void send_uid(Call& call, Uuid id) {
  call.reply_durably(json_text(types::SetReceipt{id.text(), call.state().counters().index}));
}

template <bool Suspends>
Status suspend(Call& call) {
  TRY(check_incarnation(call, call.state().set(call.job_key())));
  TRY(cluster::suspend_set(call.cluster(), call.job_key(), Suspends, os::wall_time()));
  send_uid(call, call.state().set(call.job_key())->id);
  return {};
}

Status delete_set(Call& call) {
  TRY(check_incarnation(call, call.state().set(call.job_key())));
  const model::Urgency urgency = TRY(urgency_of(call));
  send_uid(call,
           TRY(cluster::delete_set(call.cluster(), call.job_key(), urgency, os::wall_time())));
  return {};
}

}  // namespace

Routes job_set_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/jobsets", list_sets, in_namespace("list-jobs")},
          {kWrite, "/v1/jobsets", take_manifest<false>, in_some_namespace("register-job")},
          {kQuestion, "/v1/validate/jobset", take_manifest<true>, in_some_namespace("read-job")},
          {kRead, "/v1/jobset/*", read_set, in_namespace("read-job")},
          {kDelete, "/v1/jobset/*", delete_set, in_namespace("purge-job")},
          {kRead, "/v1/jobset/*/allocations", list_members, in_namespace("read-job")},
          {kWrite, "/v1/jobset/*/suspend", suspend<true>, in_namespace("submit-job")},
          {kWrite, "/v1/jobset/*/resume", suspend<false>, in_namespace("submit-job")}};
}

}  // namespace drover::api
