#include <algorithm>
#include <set>

#include "lang/hcl/functions.h"
#include "lang/hcl/types.h"

namespace drover::hcl {
namespace {

using Items = Value::Items;

// What is taken from a list or a map is a list; from a tuple or an object, a tuple.
Value like(const Value& source, Items items) {
  const bool mixed = source.kind() == Kind::kTuple || source.kind() == Kind::kObject;
  return {std::move(items), mixed ? Kind::kTuple : Kind::kList};
}

Items all_items(Arguments lists) {
  Items items;
  for (const Value& list : lists)
    items.insert(items.end(), list.items().begin(), list.items().end());
  return items;
}

bool all_are(Arguments args, Kind kind) {
  return std::ranges::count(args, kind, &Value::kind) == std::ssize(args);
}

Value chunk_list(Arguments args) {
  const Items items = uniform(args[0].items()).items();
  const std::int64_t size = args[1].integer();
  if (size < 0) throw BadValue("the size must not be negative");
  Items chunks;
  for (auto first = items.begin(); first != items.end();) {
    const auto last = size == 0 ? items.end() : std::ranges::next(first, size, items.end());
    chunks.emplace_back(Items(first, last), Kind::kList);
    first = last;
  }
  return {std::move(chunks), Kind::kList};
}

Value coalesce(Arguments args) {
  const Value candidates = uniform({args.begin(), args.end()});
  const auto found = std::ranges::find_if_not(candidates.items(), &Value::is_null);
  if (found == candidates.items().end()) throw BadValue("every argument is null");
  return *found;
}

Value coalesce_list(Arguments args) {
  for (const Value& list : args) {
    if (!list.is_null() && !list.items().empty()) return list;
  }
  throw BadValue("every list is empty");
}

Value compact(Arguments args) {
  Strings kept;
  for (const Value& item : args[0].items()) {
    if (!item.is_null() && !item.string().empty()) kept.push_back(item.string());
  }
  return list_of(kept);
}

Value concat(Arguments args) {
  const Value joined = all_items(args);
  const bool is_list = all_are(args, Kind::kList) && unify(type_of(joined).parts);
  return is_list ? uniform(joined.items()) : joined;
}

Value has_item(Arguments args) { return std::ranges::count(args[0].items(), args[1]) > 0; }

Value distinct(Arguments args) {
  const Value list = uniform(args[0].items());
  std::set<Value> seen;
  Items kept;
  for (const Value& item : list.items()) {
    if (seen.insert(item).second) kept.push_back(item);
  }
  return {std::move(kept), Kind::kList};
}

Value element_at(Arguments args) {
  const std::int64_t size = std::ssize(args[0].items());
  if (size == 0 || args[0].kind() == Kind::kSet) throw BadValue("a non-empty list is required");
  return args[0].items()[((args[1].integer() % size) + size) % size];
}

void flatten_into(Items& flat, const Value& list) {
  for (const Value& item : list.items()) {
    if (item.has_items()) {
      flatten_into(flat, item);
    } else {
      flat.push_back(item);
    }
  }
}

Value flatten(Arguments args) {
  Items flat;
  flatten_into(flat, args[0]);
  return flat;
}

// In Nomad this picks by key. It does not search, as it does in Terraform.
Value index(Arguments args) {
  if (args[0].kind() == Kind::kObject || args[0].kind() == Kind::kSet) {
    throw BadValue("a list, a tuple or a map is required");
  }
  for (const auto& [key, value] : args[0].entries()) {
    if (key == args[1]) return value;
  }
  throw BadValue("the collection has no such key");
}

Value keys(Arguments args) { return like(args[0], list_of(keys_of(args[0].fields())).items()); }

Value values(Arguments args) {
  Items items;
  for (const auto& field : args[0].fields()) items.push_back(field.second);
  return like(args[0], std::move(items));
}

Value length(Arguments args) {
  const bool is_map = args[0].kind() == Kind::kMap;
  return Number(is_map ? std::ssize(args[0].fields()) : std::ssize(args[0].items()));
}

Value look_up(Arguments args) {
  if (args[2].is_null()) throw BadValue("the default must not be null");
  if (const Value* found = lookup(args[0].fields(), args[1].string())) return *found;
  return args[0].kind() == Kind::kMap ? convert(args[2], type_of(args[0]).parts[0]) : args[2];
}

Value merge(Arguments args) {
  Value::Fields merged;
  for (const Value& map : args) {
    if (map.is_null()) continue;
    for (const auto& [key, value] : map.fields()) merged[key] = value;
  }
  const bool is_map = !args.empty() && std::ranges::all_of(args, [&](const Value& map) {
    return map.kind() == Kind::kMap && type_of(map) == type_of(args[0]);
  });
  return {std::move(merged), is_map ? Kind::kMap : Kind::kObject};
}

Value set_union(Arguments args) { return uniform(all_items(args), Kind::kSet); }

Value set_intersection(Arguments args) {
  const Value everything = set_union(args);
  const Type type = type_of(everything);
  Items common = everything.items();
  for (const Value& list : args) {
    const Value set = convert(list, type);
    std::erase_if(common,
                  [&](const Value& v) { return !std::ranges::binary_search(set.items(), v); });
  }
  return {std::move(common), Kind::kSet};
}

Value set_product(Arguments args) {
  Items rows{Value(Items{})};
  for (const Value& list : args) {
    const Value choices = uniform(list.items());
    Items longer;
    std::size_t size = 0;
    for (const Value& row : rows) {
      for (const Value& choice : choices.items()) {
        require_size(size += row.size() + choice.size());
        Items items = row.items();
        items.push_back(choice);
        longer.emplace_back(std::move(items));
      }
    }
    rows = std::move(longer);
  }
  const bool any_set = std::ranges::count(args, Kind::kSet, &Value::kind) > 0;
  return {std::move(rows), any_set ? Kind::kSet : Kind::kList};
}

Value slice(Arguments args) {
  const Items& items = args[0].items();
  const std::int64_t first = args[1].integer();
  const std::int64_t end = args[2].integer();
  if (first < 0 || first > end || end > std::ssize(items)) {
    throw BadValue("the start and the end must lie within the list, in that order");
  }
  return like(args[0], {items.begin() + first, items.begin() + end});
}

Value sort(Arguments args) {
  Strings strings = strings_of(args[0]);
  std::ranges::sort(strings);
  return list_of(strings);
}

Value zip_map(Arguments args) {
  const Strings names = strings_of(args[0]);
  if (names.size() != args[1].items().size()) throw BadValue("the lists must have the same length");
  Value::Fields fields;
  for (std::size_t i = 0; i < names.size(); ++i) fields[names[i]] = args[1].items()[i];
  return {std::move(fields), args[1].kind() == Kind::kList ? Kind::kMap : Kind::kObject};
}

}  // namespace

void add_collection_functions(Functions& functions) {
  constexpr std::size_t kAny = Function::kAnyNumber;
  functions.insert({{"chunklist", {2, 2, chunk_list}},
                    {"coalesce", {1, kAny, coalesce}},
                    {"coalescelist", {1, kAny, coalesce_list}},
                    {"compact", {1, 1, compact}},
                    {"concat", {1, kAny, concat}},
                    {"contains", {2, 2, has_item}},
                    {"distinct", {1, 1, distinct}},
                    {"element", {2, 2, element_at}},
                    {"flatten", {1, 1, flatten}},
                    {"index", {2, 2, index}},
                    {"keys", {1, 1, keys}},
                    {"length", {1, 1, length}},
                    {"lookup", {3, 3, look_up}},
                    {"merge", {0, kAny, merge}},
                    {"setintersection", {1, kAny, set_intersection}},
                    {"setproduct", {2, 32, set_product}},
                    {"setunion", {1, kAny, set_union}},
                    {"slice", {3, 3, slice}},
                    {"sort", {1, 1, sort}},
                    {"values", {1, 1, values}},
                    {"zipmap", {2, 2, zip_map}}});
}

}  // namespace drover::hcl
