#include "core/node/template_values.h"

#include <re2/re2.h>

#include <algorithm>
#include <memory>

#include "lang/gotemplate/times.h"

namespace drover::node {

namespace {

using gotemplate::Arguments;
using gotemplate::Struct;
using gotemplate::Value;
using SharedVariable = std::shared_ptr<const model::Variable>;

Value sorted_list(Strings texts) {
  std::ranges::sort(texts);
  return Value::of_strings(texts);
}

// It prints as a time, and JSON has it in nanoseconds.
Value stamp_value(Instant instant) {
  Struct stamp = gotemplate::value_of(gotemplate::time_at(instant)).record();
  stamp.in_json = instant.time_since_epoch().count();
  return stamp;
}

// The text is an address, with a port or without.
Value tagged_address_value(const std::string& text, std::int64_t port) {
  static const RE2 kWithPort(R"((\[.*\]|[^:]*):(\d{1,5}))");
  std::string address = text;
  RE2::FullMatch(text, kWithPort, &address, &port);
  return Struct{"api.ServiceAddress",
                {{"Address", std::string(trim(address, "[]"))}, {"Port", port}}};
}

Value items_of(const SharedVariable& variable);

std::optional<Value> member_of_any(const SharedVariable& variable, std::string_view name,
                                   Arguments) {
  if (name == "Metadata") return metadata_value(*variable);
  if (name != "Parent") return std::nullopt;
  Struct parent{.type = "*dependency.NomadVariable",
                .fields = metadata_value(*variable).record().fields,
                .methods = std::bind_front(member_of_any, variable)};
  parent.fields.emplace_back("Items", items_of(variable));
  return parent;
}

// An item is a struct, and so is true even when it is empty or absent.
Value item_value(const SharedVariable& variable, const std::string& key, const std::string& text) {
  const auto member = [variable](std::string_view name,
                                 Arguments arguments) -> std::optional<Value> {
    if (variable != nullptr) return member_of_any(variable, name, arguments);
    return name == "Parent" ? std::optional(Value().with({.is_nil = true})) : std::nullopt;
  };
  return Struct{
      "dependency.NomadVarItem", {{"Key", key}, {"Value", text}}, text, text, true, member};
}

std::optional<Value> member_of_items(const SharedVariable& variable, std::string_view name,
                                     Arguments arguments) {
  if (name == "ItemsMap") return Value::Map(variable->items.begin(), variable->items.end());
  if (name == "Keys") return Value::of_strings(keys_of(variable->items));
  if (name != "Values" && name != "Tuples") return member_of_any(variable, name, arguments);
  Value::List list;
  for (const auto& [key, text] : variable->items)
    list.push_back(name == "Values"
                       ? Value(text)
                       : Struct{"dependency.NomadVarItemTuple", {{"K", key}, {"V", text}}});
  return list;
}

Value items_of(const SharedVariable& variable) {
  Value::Map items;
  for (const auto& [key, text] : variable->items) items[key] = item_value(variable, key, text);
  return Value(std::move(items))
      .with({"dependency.NomadVarItems", std::bind_front(member_of_items, variable),
             item_value(nullptr, "", "")});
}

}  // namespace

Value nomad_service_value(const model::Listing& listing) {
  const model::Instance& instance = listing.instance;
  return Struct{"*dependency.NomadService",
                {{"ID", instance.id},
                 {"Name", instance.name},
                 {"Node", listing.node.text()},
                 {"Address", instance.address},
                 {"Port", std::int64_t{instance.port}},
                 {"Datacenter", listing.datacenter},
                 {"Tags", sorted_list(instance.tags)},
                 {"JobID", listing.job},
                 {"AllocID", listing.alloc.text()}}};
}

Value consul_service_value(const model::Listing& listing) {
  const model::Instance& instance = listing.instance;
  const Value none = Value::of_strings(StringMap());
  Value::Map tagged;
  for (const auto& [tag, text] : instance.tagged_addresses)
    tagged[tag] = tagged_address_value(text, instance.port);
  return Struct{"*dependency.HealthService",
                {{"Node", listing.node_name},
                 {"NodeID", listing.node.text()},
                 {"NodeAddress", instance.address},
                 {"NodeTaggedAddresses", none},
                 {"NodeMeta", none},
                 {"ServiceMeta", Value::of_strings(instance.meta)},
                 {"Address", instance.address},
                 {"ServiceTaggedAddresses", std::move(tagged)},
                 {"ID", instance.id},
                 {"Name", instance.name},
                 {"Tags", sorted_list(instance.tags)},
                 {"Status", std::string(instance.is_ready ? "passing" : "critical")},
                 {"Port", std::int64_t{instance.port}},
                 {"Weights", Struct{"api.AgentWeights",
                                    {{"Passing", std::int64_t{instance.weights.passing}},
                                     {"Warning", std::int64_t{instance.weights.warning}}}}}}};
}

Value service_name_value(const std::string& name, Strings tags) {
  return Struct{"*dependency.CatalogSnippet",
                {{"Name", name}, {"Tags", sorted_list(std::move(tags))}}};
}

Value items_value(const model::Variable& variable) {
  return items_of(std::make_shared<const model::Variable>(variable));
}

Value metadata_value(const model::Variable& variable) {
  const model::Stamps& stamps = variable.stamps;
  return Struct{.type = "*dependency.NomadVarMeta",
                .fields = {{"Namespace", variable.namespace_},
                           {"Path", variable.path},
                           {"CreateIndex", static_cast<std::int64_t>(stamps.create_index)},
                           {"ModifyIndex", static_cast<std::int64_t>(stamps.modify_index)},
                           {"CreateTime", stamp_value(stamps.create_time)},
                           {"ModifyTime", stamp_value(stamps.modify_time)}},
                .text = variable.path,
                .is_text = true};
}

}  // namespace drover::node
