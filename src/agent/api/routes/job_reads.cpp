// Routes that read jobs.

#include <algorithm>

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "formats/job_diff.h"

namespace drover::api {
namespace {

using namespace cluster;

// A blocking query that wakes when anything of the job changes.
Status about_name(Call& call, Call::Render render) {
  return call.query([&call] { return call.state().last_change(call.job_key()); },
                    std::move(render));
}

Status about_job(Call& call, std::string_view absent,
                 std::function<Status(JsonWriter&, const JobRecord&)> render) {
  return about_name(call, [&call, absent, render = std::move(render)](JsonWriter& out) -> Status {
    const Ref<JobRecord> job = call.state().job(call.job_key());
    return job == nullptr ? not_found("{}", absent) : render(out, *job);
  });
}

// A purged job's allocations can be watched to their end, until the name is used again.
Result<Refs<JobRecord>> incarnations_asked_for(const Call& call) {
  const Ref<JobRecord> job = call.state().job(call.job_key());
  return job == nullptr || TRY(call.flag("all")) ? call.state().incarnations(call.job_key())
                                                 : Refs<JobRecord>{job};
}

Status list_jobs(Call& call) {
  return list_jobs_where(call, [](const model::Job&) { return true; });
}

Status read_job(Call& call) {
  return about_job(call, "job not found", [&call](JsonWriter& out, const JobRecord& job) {
    write_json(out, job_view(call.state(), *call.state().version(job.version)));
    return Status();
  });
}

Status read_summary(Call& call) {
  const auto index_of = [&call] {
    const Ref<JobRecord> job = call.state().job(call.job_key());
    return job == nullptr ? call.state().last_change(call.job_key())
                          : summary_index(call.state(), *job);
  };
  return call.query(index_of, [&call](JsonWriter& out) -> Status {
    const Ref<JobRecord> job = call.state().job(call.job_key());
    if (job == nullptr) return not_found("job not found");
    write_json(out, summary_view(call.state(), *job));
    return {};
  });
}

Status read_scale(Call& call) {
  return about_job(call, "job not found", [&call](JsonWriter& out, const JobRecord& job) {
    write_json(out, scale_status_view(call.state(), job));
    return Status();
  });
}

Result<Ref<JobVersion>> version_named(const Call& call, const JobRecord& job,
                                      std::string_view parameter) {
  const auto number = static_cast<std::uint64_t>(TRY(call.number(parameter)));
  const Refs<JobVersion> versions = call.state().versions_of(job.serial);
  const auto found = std::ranges::find(versions, number, &JobVersion::number);
  if (found == versions.end())
    return not_found("job source not found: there is no version {}", number);
  return *found;
}

// Null if each version is to be compared with the one before.
Result<Ref<JobVersion>> base_of_diffs(const Call& call, const JobRecord& job) {
  if (const std::string name = call.parameter("diff_tag"); !name.empty()) {
    const auto tag = std::ranges::find(job.tags, name, &VersionTag::name);
    if (tag == job.tags.end()) return not_found("tag {} not found", quote(name));
    return call.state().version(tag->version);
  }
  return call.parameter("diff_version").empty() ? nullptr
                                                : version_named(call, job, "diff_version");
}

Status read_versions(Call& call) {
  return about_job(
      call, "job versions not found", [&call](JsonWriter&, const JobRecord& job) -> Status {
        const Refs<JobVersion> versions = kept_versions(call.state(), job);
        const Ref<JobVersion> base = TRY(base_of_diffs(call, job));
        call.render_apart([versions, base, job, status = status_of(call.state(), job),
                           with_diffs = TRY(call.flag("diffs"))] {
          types::JobVersions view{views_of(versions, [&](const Ref<JobVersion>& version) {
            return job_view(job, *version, status);
          })};
          std::vector<formats::Diff> diffs;
          for (std::size_t i = 0; with_diffs && i + (base == nullptr ? 1 : 0) < versions.size();
               ++i)
            diffs.push_back(formats::diff_jobs(&(base == nullptr ? versions[i + 1] : base)->spec,
                                               versions[i]->spec));
          if (!diffs.empty()) view.Diffs = std::move(diffs);
          return json_text(view);
        });
        return {};
      });
}

Status read_submission(Call& call) {
  return about_job(
      call, "job source not found", [&call](JsonWriter& out, const JobRecord& job) -> Status {
        const Ref<JobVersion> version = TRY(version_named(call, job, "version"));
        if (!version->submission) return not_found("job source not found");
        const Submission& submission = *version->submission;
        write_json(out, types::Submission{.Source = submission.source,
                                          .Format = submission.format,
                                          .VariableFlags = submission.variable_flags,
                                          .Variables = submission.variables,
                                          .JobID = job.key.id,
                                          .Namespace = job.key.namespace_,
                                          .JobModifyIndex = version->stamps.create_index,
                                          .Version = version->number});
        return {};
      });
}

template <class T, class Tables>
Status list_of_job(Call& call, Refs<T> (Tables::*records_of)(Serial) const, const auto& keep,
                   auto write) {
  return about_name(call, [&call, records_of, keep, write](JsonWriter& out) -> Status {
    Refs<T> records;
    for (const Ref<JobRecord>& job : TRY(incarnations_asked_for(call))) {
      for (Ref<T>& record : (call.state().*records_of)(job->serial)) {
        if (keep(*record)) records.push_back(std::move(record));
      }
    }
    return write_some(call, out, records, write);
  });
}

Status list_job_allocs(Call& call) {
  return list_of_job(call, &State::allocs_of, TRY(has_asked_status(call)),
                     [&call](JsonWriter& out, const Alloc& alloc) {
                       write_json(out, alloc_stub_view(call.state(), alloc));
                     });
}

Status list_job_evals(Call& call) {
  return list_of_job(
      call, &State::evals_of, [](const Eval&) { return true; },
      [&call](JsonWriter& out, const Eval& eval) {
        write_json(out, eval_view(call.state(), eval));
      });
}

Status read_latest_deployment(Call& call) {
  return about_name(call, [&call](JsonWriter& out) {
    const Ref<JobRecord> job = call.state().job(call.job_key());
    if (const auto last = job == nullptr ? nullptr : call.state().last_deployment(job->serial)) {
      write_json(out, deployment_view(*last, *job));
    } else {
      out.value(nullptr);
    }
    return Status();
  });
}

Status list_job_deployments(Call& call) {
  return about_name(call, [&call](JsonWriter& out) -> Status {
    Refs<Deployment> all;
    for (const Ref<JobRecord>& job : TRY(incarnations_asked_for(call)))
      std::ranges::copy(call.state().deployments_of(job->serial), std::back_inserter(all));
    std::ranges::reverse(all);
    out.array(all, [&](const Ref<Deployment>& each) {
      write_json(out, deployment_view(call.state(), *each));
    });
    return {};
  });
}

}  // namespace

Status list_jobs_where(Call& call, std::function<bool(const model::Job&)> keep) {
  const bool with_meta = TRY(call.flag("meta"));
  return call.query(Topic::kJobs, [&call, with_meta, keep = std::move(keep)](JsonWriter& out) {
    const State& state = call.state();
    const auto entry_of = [&](const JobRecord& job) -> Entry {
      return {token_of(job.key),
              [&](JsonWriter& to) { write_json(to, job_stub_view(state, job, with_meta)); },
              [&](JsonWriter& to) {
                // Without read-job, a filter sees only the stub. Otherwise it could probe the spec
                // of a job that the caller may only list.
                if (call.may("read-job", job.key.namespace_)) {
                  write_json(to, job_view(state, *state.version(job.version)));
                } else {
                  write_json(to, job_stub_view(state, job, true));
                }
              }};
    };
    return Page::write(call, out, [&](Page& page) {
      const auto offer = [&](const Ref<JobRecord>& job) {
        return !keep(state.version(job->version)->spec) || page.offer(entry_of(*job));
      };
      scan_jobs_asked_for(call, call.parameter("prefix"), "list-jobs", offer, &page);
    });
  });
}

Routes job_read_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/jobs", list_jobs, in_namespace("list-jobs")},
          {kRead, "/v1/job/*", read_job, in_namespace("read-job")},
          {kRead, "/v1/job/*/summary", read_summary, in_namespace("read-job")},
          {kRead, "/v1/job/*/scale", read_scale, in_namespace("read-job-scaling")},
          {kRead, "/v1/job/*/versions", read_versions, in_namespace("read-job")},
          {kRead, "/v1/job/*/submission", read_submission, in_namespace("read-job")},
          {kRead, "/v1/job/*/allocations", list_job_allocs, in_namespace("read-job")},
          {kRead, "/v1/job/*/evaluations", list_job_evals, in_namespace("read-job")},
          {kRead, "/v1/job/*/deployment", read_latest_deployment, in_namespace("read-job")},
          {kRead, "/v1/job/*/deployments", list_job_deployments, in_namespace("read-job")}};
}

}  // namespace drover::api
