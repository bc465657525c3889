// Judges the catalog, and what templates are given.

#include <algorithm>

#include "core/cluster/catalog/listings.h"
#include "core/cluster/variables/requests.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using namespace cluster;

Strings words_in(std::string_view text) {
  Strings words = trim(text).empty() ? Strings{} : split(trim(text), " ");
  std::ranges::sort(words);
  return words;
}

bool is_ready(const Alloc& alloc) {
  return alloc.wanted() && std::ranges::any_of(alloc.services, &model::Instance::is_ready);
}

}  // namespace

void Witness::judge_catalog(const State& state) {
  for (const auto& [name, providers] : state.providers()) {
    for (const model::Listing& listing : listings_of(state, "default", name)) {
      const Ref<NodeRecord> host = state.node(listing.node);
      const bool is_given_up =
          host->down_since && std::ranges::any_of(host->taints, [](const model::Taint& taint) {
            return taint.key == model::kUnreachable && taint.evicts();
          });
      require(state.alloc(listing.alloc)->wanted() && (!listing.instance.is_ready || !is_given_up),
              Guarantee::kNoLeftovers, "the catalog still lists {} on {}", name, listing.node_name);
    }
  }
}

bool Witness::may_restart_itself(const Process& process) const {
  const JobHistory* history = lookup(jobs_, process.order.job->id);
  // silence: of all that Vault may do, only a new credential is a reason to restart.
  const bool has_new_credential =
      process.task->vault &&
      (!process.signalled ||
       process.credentials !=
           agent_of(process.order.node->id).machine.credentials_of(process.order));
  return (history != nullptr && history->may_restart_by_check) || has_new_credential ||
         (!process.reads_vault() && std::ranges::count(process.task->templates, "restart",
                                                       &model::Template::change_mode) > 0);
}

std::optional<Strings> Witness::words_for(const model::Job& spec, const model::Task& task) const {
  const std::string& text = task.templates[0].embedded_tmpl;
  for (const Ref<SealedVariable>& sealed : archive_.all<SealedVariable>()) {
    if (contains(text, "nomadVar") && sealed->path == model::variables_path(spec))
      return Strings{unseal(State({}, {}), *sealed, leader().config.cipher)->items.at("value")};
  }
  if (contains(text, "nomadVar")) return std::nullopt;
  std::string tags;
  for (const auto& [id, other] : archive_.allocs()) {
    // Checks have no bearing on `nomadService`, and the simulator's services are all a group's.
    const bool is_listed = contains(text, "nomadService")
                               ? other->wanted() && !other->services.empty() &&
                                     other->services[0].registration != model::Registration::kAbsent
                               : is_ready(*other);
    if (is_listed && contains(text, quote(other->services[0].name)))
      tags +=
          (other->trial.is_canary ? other->services[0].canary_tags : other->services[0].tags)[0] +
          " ";
  }
  return words_in(tags);
}

std::optional<Violation> Witness::unsettled_instance(const Alloc& stored) const {
  const model::Group& group = *archive_.spec(stored.version).find_group(stored.slot.group);
  const bool is_checked = !group.services.empty() && !group.services[0].checks.empty();
  const std::size_t live = live_processes(stored).size();
  const bool answers =
      is_checked ? agent_of(stored.node).machine.answers_checks(stored.id) : live > 0;
  if (is_ready(stored) && (!answers || group.services.empty()))
    return Violation{Guarantee::kNoLeftovers, label(stored) + " is listed, and does not serve"};
  if (live > 0 && !stored.services.empty() &&
      stored.services[0].registration == model::Registration::kAbsent)
    return Violation{Guarantee::kConvergence, label(stored) + " runs, and is not registered"};
  // Replicas take turns to restart, so one of them may always be restarting while their data keeps
  // changing.
  const bool is_restarting = std::ranges::any_of(
      live_processes(stored), [](const Process* each) { return each->kill_at.has_value(); });
  if (!is_ready(stored) && !is_restarting && !group.pod && !group.services.empty() && answers &&
      live == group.tasks.size())
    return Violation{Guarantee::kConvergence, label(stored) + " serves, and is not listed"};
  return std::nullopt;
}

std::optional<Violation> Witness::unsettled_catalog() const {
  for (const auto& [id, stored] : archive_.allocs()) {
    if (!stored->wanted() || stored->unknown_since) continue;
    if (auto trouble = unsettled_instance(*stored)) return trouble;
    for (const Process* process : live_processes(*stored)) {
      if (process->task->templates.empty() || process->reads_vault()) continue;
      const std::optional<Strings> words = words_for(*process->order.job, *process->task);
      const std::string given =
          agent_of(stored->node).machine.file_of(process->order).value_or("?");
      if (words && *words != words_in(given))
        return Violation{Guarantee::kNoLeftovers,
                         fmt::format("{} still reads {}, and not {}", process->name,
                                     quote(trim(given)), quote(join(*words, " ")))};
    }
  }
  return std::nullopt;
}

}  // namespace drover::sim
