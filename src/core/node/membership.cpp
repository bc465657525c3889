// What the node remembers of its cluster, and how it describes itself there.

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/node/runner.h"

namespace drover::node {
namespace {

constexpr std::size_t kMaxMetaSize = 256U << 10U;

bool is_dotted_name(const std::string& key) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c > 0x7f;
  };
  return std::ranges::all_of(split(key, "."), [&](const std::string& part) {
    return !part.empty() && std::ranges::all_of(part, allowed);
  });
}

}  // namespace

void Runner::join(const model::Welcome& welcome) {
  const auto lasting = [](const auto& terms) {
    return std::tuple(terms.cluster, terms.heartbeat_ttl, terms.has_acls, terms.orders_version.era);
  };
  const bool is_news = lasting(membership_) != lasting(welcome);
  membership_.cluster = welcome.cluster;
  membership_.heartbeat_ttl = welcome.heartbeat_ttl;
  membership_.has_acls = welcome.has_acls;
  membership_.orders_version = welcome.orders_version;
  if (is_news) store_membership();
}

Status Runner::change_meta(const MetaChanges& changes) {
  MetaChanges merged = membership_.meta;
  for (const auto& [key, value] : changes) {
    if (!is_dotted_name(key))
      return invalid("{} is invalid; metadata keys must be valid dotted hcl identifiers",
                     quote(key));
    merged[key] = value;
    if (!value && !config_.node.meta.contains(key)) merged.erase(key);
  }
  std::size_t size = 0;
  for (const auto& [key, value] : merged) size += key.size() + (value ? value->size() : 0);
  if (size > kMaxMetaSize)
    return invalid("a node's meta has a limit of {} KiB", kMaxMetaSize >> 10U);
  membership_.meta = std::move(merged);
  store_membership();
  describe_node();
  return {};
}

void Runner::set_conditions(const model::Conditions& conditions) {
  const model::Conditions before = std::exchange(config_.node.conditions, conditions);
  if (before != conditions) describe_node();
  if (before.ailing_drivers == conditions.ailing_drivers) return;
  for (const auto& [serial, id] : unended_) deadlines_[id] = now_.steady;  // Their waits change.
}

void Runner::add_attributes(const StringMap& attributes) {
  const StringMap before = config_.node.attributes;
  for (const auto& [name, value] : attributes) config_.node.attributes[name] = value;
  if (config_.node.attributes != before) describe_node();
}

void Runner::note_no_server(std::optional<Instant> since, Now now) {
  if (since.has_value() == membership_.alone_since.has_value()) return;
  std::vector<Uuid> minding;
  for (const auto& [serial, id] : unended_) {
    const Alloc& alloc = allocs_.at(id);
    if (group_of(alloc).disconnect_policy().stop_on_client_after) minding.push_back(id);
  }
  if (since && minding.empty()) return;
  membership_.alone_since = since;
  store_membership();
  for (const Uuid id : minding) deadlines_[id] = now.steady;
}

void Runner::store_membership() {
  if (membership_.serial == 0) membership_.serial = ++last_serial_;
  output_.changes[membership_.serial] = membership_;
}

void Runner::describe_node() {
  model::Node node = config_.node;
  node.features = config_.features;
  for (const auto& [key, value] : membership_.meta) {
    node.meta.erase(key);
    if (value) node.meta[key] = *value;
  }
  node_ = std::make_shared<const model::Node>(std::move(node));
}

}  // namespace drover::node
