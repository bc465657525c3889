// consul-template's functions on lists and maps.
#include <re2/re2.h>

#include <algorithm>

#include "lang/gotemplate/functions.h"

namespace drover::gotemplate {

namespace {

bool holds(const Value& all, const Value& wanted) {
  if (all.kind() == Kind::kString)
    return wanted.kind() == Kind::kString && has_part(all.string(), wanted.string());
  return all.kind() == Kind::kList && wanted.kind() < Kind::kList &&
         std::ranges::any_of(
             all.list(), [&](const Value& item) { return are_identical(item, wanted); });
}

// How many of the first list's items the second has.
std::size_t count_held(Arguments args, Context& context) {
  context.charge(args[0].list().size() * args[1].weight() / 4);
  return std::ranges::count_if(args[0].list(),
                               [&](const Value& item) { return holds(args[1], item); });
}

void merge_at(const Value& base, const Value& more, bool overrides, Context& context, int depth) {
  if (depth > kMaxDepth)
    throw Mistake(fmt::format("the maps exceed the nesting limit of {}", kMaxDepth));
  // The two may share maps, so the loop runs over a copy.
  for (const auto& [key, item] : Value::Map(more.map())) {
    context.charge(key.size());
    const Value old = base.at(key);
    if (old.kind() == Kind::kMap && item.kind() == Kind::kMap) {
      merge_at(old, item, overrides, context, depth + 1);
    } else if (overrides || !old.is_true()) {
      context.edit(base)[key] = item;
    }
  }
}

template <bool Overrides>
Value merge_map(Arguments args, Context& context) {
  merge_into(args[0], args[1], Overrides, context);
  return args[0];
}

// Of a struct, or of a map that stands in for one.
Value field(const Value& item, std::string_view name) {
  if (item.kind() == Kind::kMap) return item.at(name);
  for (const auto& [key, value] : item.record().fields) {
    if (key == name) return value;
  }
  throw Mistake(fmt::format("a {} has no {}", item.type_name(), name));
}

const Value::List& items_or_none(const Value& list) {
  static const Value::List kNone;
  return list.kind() == Kind::kNil ? kNone : list.list();
}

Value grouped(const Value& list, const std::function<Strings(const Value&)>& keys_for) {
  std::map<std::string, Value::List> groups;
  for (const Value& item : items_or_none(list)) {
    for (const std::string& key : keys_for(item)) groups[key].push_back(item);
  }
  return Value::Map(groups.begin(), groups.end());
}

Value by_tag(Arguments args) {
  return grouped(args[0],
                 [](const Value& item) {
                   const Value tags = field(item, "Tags");
                   Strings keys(tags.list().size());
                   std::ranges::transform(tags.list(), keys.begin(), &Value::string);
                   return keys;
                 })
      .with({.absent = Value::nil_list()});
}

Value by_port(Arguments args) {
  return grouped(
             args[0],
             [](const Value& item) { return Strings{padded_key(field(item, "Port").integer())}; })
      .with({.absent = Value::nil_list(), .has_integer_keys = true});
}

// `name` may end in "|int", which pads the value so that keys sort as numbers.
std::string part_of_meta_key(const Value& meta, const std::string& name) {
  static const RE2 kUnsafe("[^A-Za-z0-9_-]");
  const bool is_number = name.ends_with("|int");
  const std::string key = split(name, "|")[0];
  std::string part = meta.at(key).string();
  if (is_number) {
    const std::optional<int> number = part.empty() ? 0 : parse_integer<int>(part);
    if (!number) throw Mistake(fmt::format("the meta {} is not a whole number", quote(key)));
    part = fmt::format("{:05}", *number);
  } else if (part.empty()) {
    part = fmt::format("_no_{}_", key);
  }
  RE2::GlobalReplace(&part, kUnsafe, "_");
  return part;
}

Value by_meta(Arguments args, Context& context) {
  const Strings names = parts_of(args[0].string(), ",");
  return grouped(
             args[1],
             [&](const Value& item) {
               Strings parts;
               for (const std::string& name : names)
                 context.charge(
                     parts.emplace_back(part_of_meta_key(field(item, "ServiceMeta"), name)).size());
               return Strings{join(parts, "_")};
             })
      .with({.absent = Value::nil_list()});
}

// Each pair has a Key and a Value.
Value by_key(Arguments args) {
  std::map<std::string, Value::Map> groups;
  for (const Value& pair : items_or_none(args[0])) {
    const std::string key = field(pair, "Key").string();
    const std::size_t slash = key.find('/');
    if (slash == std::string::npos || slash + 1 == key.size()) continue;
    const std::string rest = key.substr(slash + 1);
    groups[key.substr(0, slash)][rest] =
        Struct{"dependency.KeyPair", {{"Key", rest}, {"Value", field(pair, "Value")}}};
  }
  return Value::Map(groups.begin(), groups.end());
}

// Stores the value in nested maps, one for each part of the path.
void put_at_path(const Value& top, const std::string& path, const Value& value, Context& context) {
  const Strings parts = parts_of(path, "/");
  Value map = top;
  for (const std::string& part : std::span(parts).first(parts.size() - 1)) {
    context.charge(kBytesPerStep);
    map = Value(context.edit(map).try_emplace(part, Value::Map()).first->second);
    if (map.kind() != Kind::kMap)
      throw Mistake(fmt::format("{} holds a value, and also keys below it", quote(part)));
  }
  if (!parts.back().empty()) context.edit(map)[parts.back()] = value;
}

Value explode(Arguments args, Context& context) {
  Value top = Value::Map();
  for (const Value& pair : items_or_none(args[0]))
    put_at_path(top, field(pair, "Key").string(), field(pair, "Value"), context);
  return top;
}

Value explode_map(Arguments args, Context& context) {
  Value top = Value::Map();
  for (const auto& [path, value] : Value::Map(args[0].map()))
    put_at_path(top, path, value, context);
  return top;
}

std::optional<Value> call_scratch(Context& context, std::string_view method, Arguments args) {
  const Value& store = context.scratch();
  const auto set = [&](const Value& map, const Value& key, const Value& value) -> Value {
    if (!method.ends_with('X') || !map.map().contains(key.string()))
      context.edit(map)[key.string()] = value;
    return std::string();
  };
  if (method == "Key") return store.map().contains(exactly(1, args)[0].string());
  if (method == "Get") return store.at(exactly(1, args)[0].string());
  if (method == "Set" || method == "SetX") {
    exactly(2, args);
    return set(store, args[0], args[1]);
  }
  if (method == "MapSet" || method == "MapSetX") {
    const std::string& name = exactly(3, args)[0].string();
    const Value map = context.edit(store).try_emplace(name, Value::Map()).first->second;
    if (map.kind() != Kind::kMap) throw Mistake(quote(name) + " is not a map");
    return set(map, args[1], args[2]);
  }
  if (method != "MapValues") return std::nullopt;
  const Value map = store.at(exactly(1, args)[0].string());
  if (map.kind() != Kind::kMap) return Value::nil_list();
  Value::List values;
  for (const auto& [key, value] : map.map()) values.push_back(value);
  return values;
}

Value scratch(Arguments, Context& context) {
  return Struct{.type = "*template.Scratch",
                .methods = std::bind_front(call_scratch, std::ref(context))};
}

}  // namespace

void merge_into(const Value& base, const Value& more, bool overrides, Context& context) {
  merge_at(base, more, overrides, context, 0);
}

Functions collection_functions() {
  return {
      {"in", {2, 2, [](Arguments a) -> Value { return holds(a[0], a[1]); }}},
      {"contains", {2, 2, [](Arguments a) -> Value { return holds(a[1], a[0]); }}},
      {"containsAll",
       {2, 2,
        [](Arguments a, Context& c) -> Value { return count_held(a, c) == a[0].list().size(); }}},
      {"containsNotAll",
       {2, 2,
        [](Arguments a, Context& c) -> Value { return count_held(a, c) < a[0].list().size(); }}},
      {"containsAny",
       {2, 2, [](Arguments a, Context& c) -> Value { return count_held(a, c) > 0; }}},
      {"containsNone",
       {2, 2, [](Arguments a, Context& c) -> Value { return count_held(a, c) == 0; }}},
      {"mergeMap", {2, 2, merge_map<false>}},
      {"mergeMapWithOverride", {2, 2, merge_map<true>}},
      {"byTag", {1, 1, by_tag}},
      {"byPort", {1, 1, by_port}},
      {"byMeta", {2, 2, by_meta}},
      {"byKey", {1, 1, by_key}},
      {"explode", {1, 1, explode}},
      {"explodeMap", {1, 1, explode_map}},
      {"scratch", {0, 0, scratch}}};
}

}  // namespace drover::gotemplate
