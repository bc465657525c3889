// Routes that read the catalog. Unless asked for more, they show only ready instances.

#include "agent/api/listing.h"
#include "agent/api/routes/routes.h"
#include "agent/api/views/views.h"
#include "core/cluster/catalog/listings.h"

namespace drover::api {
namespace {

using namespace cluster;

Status list_services(Call& call) {
  return call.query(Topic::kServices, [&call](JsonWriter& out) {
    std::vector<types::NamespaceServices> views;
    for (const std::string& name : namespaces_asked_for(call)) {
      if (!call.lists(name) && !is_workload(call)) continue;
      types::NamespaceServices view{name};
      for (const auto& [service, tags] : services_in(call.state(), name)) {
        if (service.starts_with(call.parameter("prefix")))
          view.Services.push_back({service, Strings(tags.begin(), tags.end())});
      }
      if (!view.Services.empty()) views.push_back(std::move(view));
    }
    write_json(out, views);
    return Status();
  });
}

// `choose` is as in "3|KEY".
Status narrow(const std::string& choice, std::vector<CatalogEntry>& entries) {
  if (choice.empty()) return {};
  const std::size_t bar = choice.find('|');
  const auto count = parse_integer<std::size_t>(choice.substr(0, bar));
  if (!count || bar == std::string::npos || bar + 1 == choice.size())
    return invalid("malformed choose parameter: write COUNT|KEY");
  if (choice.size() - bar - 1 > model::kMaxChoiceKey)
    return invalid("the key of choose exceeds the limit of {} bytes", model::kMaxChoiceKey);
  model::choose(entries, *count, choice.substr(bar + 1),
                [](const CatalogEntry& entry) -> const std::string& { return entry.instance->id; });
  return {};
}

Status read_service(Call& call) {
  const std::string health = call.parameter("health", "passing");
  if (health != "passing" && health != "any")
    return invalid("health must be passing or any, not {}", quote(health));
  if (call.namespace_name() == "*") return invalid("give the service's namespace, not *");
  return call.query(
      Topic::kServices, [&call, shows_all = health == "any"](JsonWriter& out) -> Status {
        std::vector<CatalogEntry> shown =
            entries_of(call.state(), call.namespace_name(), call.subject());
        std::erase_if(shown, [&](const CatalogEntry& each) {
          return shows_all ? each.instance->registration != model::Registration::kRegistered
                           : !each.instance->is_ready;
        });
        TRY(narrow(call.parameter("choose"), shown));
        std::vector<Entry> entries;
        entries.reserve(shown.size());
        for (const CatalogEntry& each : shown) {
          entries.push_back({each.instance->id, [&](JsonWriter& to) {
                               write_json(to, listing_view(each.listing(call.state()),
                                                           call.namespace_name(), each.stamps()));
                             }});
        }
        return write_page(call, std::move(entries), out);
      });
}

Status delete_service(Call&) {
  return invalid("an instance cannot be deleted: it goes when its allocation is stopped");
}

void write_services_of(JsonWriter& out, const State& state, const Alloc& alloc) {
  const model::Job& job = state.version(alloc.version)->spec;
  for (const model::Instance& instance : alloc.listed_services()) {
    if (instance.is_ready)
      write_json(out, listing_view(listing_of(instance, alloc, job, state.node(alloc.node)->node),
                                   job.namespace_, alloc.stamps));
  }
}

Status list_job_services(Call& call) {
  return call.query(Topic::kServices, [&call](JsonWriter& out) -> Status {
    const Ref<JobRecord> job = call.state().job(call.job_key());
    if (job == nullptr) return not_found("job not found");
    out.array(call.state().allocs_of(job->serial),
              [&](const Ref<Alloc>& alloc) { write_services_of(out, call.state(), *alloc); });
    return {};
  });
}

Status list_alloc_services(Call& call) {
  return about_record(call, Topic::kAllocs, &State::alloc, "alloc",
                      [&call](JsonWriter& out, const Alloc& alloc) {
                        out.array([&] { write_services_of(out, call.state(), alloc); });
                        return Status();
                      });
}

}  // namespace

Routes service_routes() {
  using namespace needs;
  using enum Verb;
  return {{kRead, "/v1/services", list_services, in_namespace("read-job").or_else(is_workload)},
          {kRead, "/v1/service/*", read_service, in_namespace("read-job").or_else(is_workload)},
          {kDelete, "/v1/service/*", delete_service, in_namespace("delete-service-registration")},
          {kRead, "/v1/job/*/services", list_job_services, in_namespace("read-job")},
          {kRead, "/v1/allocation/*/services", list_alloc_services, of_alloc("read-job")}};
}

}  // namespace drover::api
