// Compares the indexes with ones rebuilt from the records.

#include <set>

#include "core/cluster/state/state.h"

namespace drover::cluster {
namespace {

Tallies without_zeros(Tallies tallies) {
  std::erase_if(tallies, [](const auto& entry) { return entry.second == Tally{}; });
  return tallies;
}

auto essence(const Site& site) {
  return std::tuple(site.record, site.open, site.troubled, site.usable, site.held, site.wanted,
                    site.max_kill_timeout, site.priorities,
                    std::set(site.tenants.begin(), site.tenants.end()));
}

// Kinds may be numbered otherwise, but must group the same nodes.
class Pairing {
 public:
  bool holds(std::size_t one, std::size_t other) {
    return forth_.emplace(one, other).first->second == other &&
           back_.emplace(other, one).first->second == one;
  }

 private:
  std::map<std::size_t, std::size_t> forth_;
  std::map<std::size_t, std::size_t> back_;
};

}  // namespace

Status State::audit() const {
  const State rebuilt(counters_, records());
  for (Ref<JobRecord> each = job_after(0); each != nullptr; each = job_after(each->serial)) {
    if (without_zeros(tallies(each->serial)) != without_zeros(rebuilt.tallies(each->serial)))
      return invalid("the tallies of job {} differ from its records", quote(each->key.id));
  }
  if (providers() != rebuilt.providers())
    return invalid("the catalog differs from the allocations' records");
  if (exclusive_keys() != rebuilt.exclusive_keys())
    return invalid("the keys of exclusive placement differ from the sets' records");
  if (zones() != rebuilt.zones())
    return invalid("the zones' queues and counts differ from the nodes' records");
  if (sites().size() != rebuilt.sites().size())
    return invalid("there are not as many sites as nodes");
  Pairing kinds;
  Pairing breeds;
  for (Row row = 0; row < sites().size(); ++row) {
    const Site& site = sites()[row];
    const Site& fresh = rebuilt.sites().of(site.node().id);
    if (sites().row_of(site.node().id) != row || essence(site) != essence(fresh) ||
        !kinds.holds(site.kind, fresh.kind) || !breeds.holds(site.breed, fresh.breed))
      return invalid("the site of node {} differs from its records", quote(site.node().name));
  }
  return {};
}

}  // namespace drover::cluster
