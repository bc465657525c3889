// Says why a group found no place, node by node, from the same tests that turned each one down.

#include <algorithm>

#include "core/cluster/placement/placer.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kNodesNamed = 50;

std::string shortfall(std::string_view dimension, const model::Capacity& needed,
                      const model::Capacity& free) {
  const auto part = [&](std::int64_t model::Capacity::* member, std::string_view unit) {
    const std::int64_t left = std::max(free.*member, std::int64_t{0});
    return fmt::format("{0} exhausted: needs {1} {4}, has {2} {4} free, {3} {4} short", dimension,
                       needed.*member, left, needed.*member - left, unit);
  };
  if (dimension == "cpu") return part(&model::Capacity::cpu, "MHz");
  if (dimension == "memory") return part(&model::Capacity::memory_mb, "MB");
  if (dimension == "disk") return part(&model::Capacity::disk_mb, "MB");
  return fmt::format("{} exhausted", dimension);
}

}  // namespace

struct Placer::Objection {
  // Ordered from the nearest miss to the furthest.
  enum class Kind : std::uint8_t {
    kExhausted,
    kClosed,
    kFiltered,
    kClosedAndFiltered,
    kOtherDatacenter
  };
  Kind kind;
  std::string what;
};

Placer::Objection Placer::objection_to(Row row) {
  using enum Objection::Kind;
  const Site& site = in_.draft[row];
  const Verdict& verdict = feasibility_.of(row);
  if (verdict.fit == Verdict::Fit::kOtherDatacenter) return {kOtherDatacenter, ""};
  if (!site.open) {
    const std::string state = site.record->down_since ? "down" : "ineligible";
    if (verdict.suits()) return {kClosed, state};
    return {kClosedAndFiltered, fmt::format("{}, and filtered by {}", state, verdict.broken_rule)};
  }
  if (!verdict.suits()) return {kFiltered, verdict.broken_rule};
  if (!verdict.missing_feature.empty())
    return {kFiltered,
            fmt::format("{}{}: upgrade its agent", kNeedsUpgrade, verdict.missing_feature)};
  if (!verdict.unhealthy_because.empty()) return {kFiltered, verdict.unhealthy_because};
  if (!verdict.admits()) return {kFiltered, "taint " + verdict.repelled_by};
  if (is_barred(row)) return {kFiltered, why_barred_};
  if (diversity_.rivals(row) > 0) return {kFiltered, std::string(model::kDistinctHosts)};
  if (const model::Constraint* broken = diversity_.broken_by(diversity_.profile_of(row), 1)) {
    const auto value = model::resolve(site.node(), broken->l_target);
    return {kFiltered, value ? fmt::format("distinct_property: {}={} is at its limit",
                                           broken->l_target, *value)
                             : "missing property " + quote(broken->l_target)};
  }
  const Result<model::Allotment> allotment = in_.draft.allot(row, demand_, in_.random);
  if (!allotment) return {kExhausted, allotment.error().message};
  if (const std::string_view ever = outgrows(row); !ever.empty())
    return {kExhausted, std::string(ever)};
  return {kExhausted, std::string((site.wanted + allotment->capacity).excess_over(site.usable))};
}

std::string Placer::in_words(Row row, const Objection& objection) const {
  using enum Objection::Kind;
  const Site& site = in_.draft[row];
  if (objection.kind == kExhausted)
    return shortfall(objection.what, demand_.on(site.node()), site.usable - site.wanted);
  if (objection.kind == kFiltered) return "filtered by " + objection.what;
  if (objection.kind == kOtherDatacenter)
    return fmt::format("its datacenter {} is not one of the job's", quote(site.node().datacenter));
  return "the node is " + objection.what;
}

PlacementFailure Placer::explain(const std::function<bool(Row)>& settled) {
  using enum Objection::Kind;
  PlacementFailure failure{.group = in_.group.name};
  effort_ += 2 * in_.draft.base().size();
  std::vector<std::pair<Row, Objection>> objections;
  for (Row row = 0; row < in_.draft.base().size(); ++row) {
    const Site& site = in_.draft[row];
    if (feasibility_.of(row).fit == Verdict::Fit::kOtherPool || (!site.open && site.record->purged))
      continue;
    failure.nodes_in_pool += site.open ? 1 : 0;
    if (settled(row)) continue;
    const auto& [kind, what] = objections.emplace_back(row, objection_to(row)).second;
    if (kind != kExhausted && kind != kFiltered) continue;
    ++failure.available[site.node().datacenter];
    ++(kind == kFiltered ? failure.filtered : failure.exhausted)[what];
    if (!site.node().node_class.empty())
      ++(kind == kFiltered ? failure.classes_filtered
                           : failure.classes_exhausted)[site.node().node_class];
  }
  const auto named =
      objections.begin() + static_cast<std::ptrdiff_t>(std::min(objections.size(), kNodesNamed));
  std::ranges::partial_sort(objections, named, {}, [&](const auto& entry) {
    const Site& site = in_.draft[entry.first];
    return std::tuple(entry.second.kind, !suits(entry.first), std::string_view(site.node().name),
                      site.serial);
  });
  objections.erase(named, objections.end());
  for (const auto& [row, objection] : objections) {
    const model::Node& node = in_.draft[row].node();
    failure.nodes.push_back({node.id, node.name, node.node_class, in_words(row, objection)});
  }
  return failure;
}

void Placer::describe_want(std::optional<Want>& want, bool replaces) {
  const Sites& sites = in_.draft.base();
  if (!want) want = {demand_.request().capacity, std::vector<bool>(sites.kind_limit())};
  // Any free room may be enough, together with what victims or a predecessor would give up.
  const model::Capacity least =
      replaces || may_preempt_ ? model::Capacity{} : demand_.request().capacity;
  want->least = {std::min(want->least.cpu, least.cpu),
                 std::min(want->least.memory_mb, least.memory_mb),
                 std::min(want->least.disk_mb, least.disk_mb)};
  for (Row row = 0; row < sites.size(); ++row) {
    if (suits(row)) want->kinds[sites[row].kind] = true;
  }
}

}  // namespace drover::cluster
