#include <algorithm>

#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

bool is_among(const Value& wanted, Arguments all) {
  return std::ranges::any_of(all, [&](const Value& item) { return are_identical(item, wanted); });
}

Value::List copy_of(const Value& list, Context& context) {
  context.charge(shallow_weight(list));
  return list.list();
}

template <bool IsAtEnd>
Value with_item(Arguments args, Context& context) {
  Value::List items = copy_of(args[0], context);
  items.insert(IsAtEnd ? items.end() : items.begin(), args[1]);
  return items;
}

template <bool IsAtEnd>
Value without_item(Arguments args, Context& context) {
  Value::List items = copy_of(args[0], context);
  if (items.empty()) return Value::nil_list();
  items.erase(IsAtEnd ? items.end() - 1 : items.begin());
  return items;
}

Value concatenated(Arguments args) {
  Value::List items;
  for (const Value& list : args) items.insert(items.end(), list.list().begin(), list.list().end());
  return items.empty() ? Value::nil_list() : items;
}

Value unique_items(Arguments args, Context& context) {
  Value::List items;
  std::map<std::string, Value::List> by_text;
  for (const Value& item : args[0].list()) {
    Value::List& alike = by_text[item.text()];
    context.charge(alike.size() * item.weight());
    if (!is_among(item, alike)) items.push_back(alike.emplace_back(item));
  }
  return items;
}

Value other_items(Arguments args, Context& context) {
  context.charge(args[0].weight() * args.size() / 4);
  Value::List items = args[0].list();
  std::erase_if(items, [&](const Value& item) { return is_among(item, args.subspan(1)); });
  return items;
}

Value filled_items(Arguments args) {
  Value::List items = args[0].list();
  std::erase_if(items, std::not_fn(&Value::is_true));
  return items;
}

Value chunks(Arguments args) {
  if (args[0].integer() <= 0) throw Mistake("the size of a chunk must be positive");
  Value::List all;
  for (Arguments rest = args[1].list(); !rest.empty();) {
    const Arguments chunk = rest.first(std::min<std::size_t>(args[0].integer(), rest.size()));
    all.emplace_back(Value::List(chunk.begin(), chunk.end()));
    rest = rest.subspan(chunk.size());
  }
  return all;
}

Value part_of_list(Arguments args) {
  const Value::List& items = args[0].list();
  if (items.empty()) return {};
  const std::int64_t from = args.size() > 1 ? loose_integer(args[1]) : 0;
  const std::int64_t to = args.size() > 2 ? loose_integer(args[2]) : std::ssize(items);
  if (from < 0 || from > to || to > std::ssize(items)) throw Mistake("slice index out of bounds");
  return Value(Value::List(items.begin() + from, items.begin() + to)).with(args[0].traits());
}

Value sorted_texts(Arguments args) {
  Strings texts =
      args[0].kind() == Value::Kind::kList ? loose_strings(args[0]) : Strings{args[0].text()};
  std::ranges::sort(texts);
  return Value::of_strings(texts);
}

Value list_of(Arguments args) { return Value::List(args.begin(), args.end()); }

Value dictionary(Arguments args) {
  Value::Map entries;
  for (std::size_t i = 0; i < args.size(); i += 2)
    entries[args[i].text()] = i + 1 < args.size() ? args[i + 1] : std::string();
  return entries;
}

Value set_entry(Arguments args, Context& context) {
  context.edit(args[0])[args[1].string()] = args[2];
  return args[0];
}

Value unset_entry(Arguments args, Context& context) {
  context.edit(args[0]).erase(args[1].string());
  return args[0];
}

Value entry_or_empty(Arguments args) {
  return args[0].map().contains(args[1].string()) ? args[0].at(args[1].string()) : std::string();
}

Value plucked(Arguments args) {
  Value::List found;
  for (const Value& map : args.subspan(1)) {
    if (const Value* item = lookup(map.map(), args[0].string())) found.push_back(*item);
  }
  return found;
}

Value keys_in(Arguments args) {
  Strings keys;
  for (const Value& map : args) std::ranges::move(keys_of(map.map()), std::back_inserter(keys));
  return Value::of_strings(keys);
}

Value values_in(Arguments args) {
  Value::List values;
  for (const auto& [key, item] : args[0].map()) values.push_back(item);
  return values;
}

template <bool KeepsNamed>
Value some_entries(Arguments args) {
  std::set<std::string> named;
  for (const Value& key : args.subspan(1)) named.insert(key.string());
  Value::Map entries = args[0].map();
  std::erase_if(entries,
                [&](const auto& entry) { return named.contains(entry.first) != KeepsNamed; });
  return entries;
}

// KEY... DEFAULT MAP.
Value dig(Arguments args) {
  Value found = args.back();
  for (const Value& key : args.first(args.size() - 2)) {
    if (!found.map().contains(key.string())) return args[args.size() - 2];
    found = found.at(key.string());
  }
  return found;
}

template <bool Overrides>
Value merge_all(Arguments args, Context& context) {
  for (const Value& more : args.subspan(1)) merge_into(args[0], more, Overrides, context);
  return args[0];
}

}  // namespace

Functions sprig_list_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {
      {"list", {0, kAny, list_of}},
      {"tuple", {0, kAny, list_of}},
      {"append", shallow({2, 2, with_item<true>})},
      {"push", shallow({2, 2, with_item<true>})},
      {"prepend", shallow({2, 2, with_item<false>})},
      {"initial", shallow({1, 1, without_item<true>})},
      {"rest", shallow({1, 1, without_item<false>})},
      {"first",
       shallow({1, 1,
                [](Arguments a) { return a[0].list().empty() ? Value() : a[0].list().front(); }})},
      {"last",
       shallow(
           {1, 1, [](Arguments a) { return a[0].list().empty() ? Value() : a[0].list().back(); }})},
      {"concat", {0, kAny, concatenated}},
      {"reverse",
       {1, 1,
        [](Arguments a) -> Value {
          return Value::List(a[0].list().rbegin(), a[0].list().rend());
        }}},
      {"uniq", {1, 1, unique_items}},
      {"without", {1, kAny, other_items}},
      {"compact", {1, 1, filled_items}},
      {"has",
       {2, 2,
        [](Arguments a) -> Value {
          return a[1].kind() != Value::Kind::kNil && is_among(a[0], a[1].list());
        }}},
      {"chunk", {2, 2, chunks}},
      {"slice", {1, kAny, part_of_list}},
      {"sortAlpha", {1, 1, sorted_texts}}};
}

Functions sprig_map_functions() {
  constexpr std::size_t kAny = Function::kAny;
  return {
      {"dict", {0, kAny, dictionary}},
      {"get", shallow({2, 2, entry_or_empty})},
      {"set", shallow({3, 3, set_entry})},
      {"unset", shallow({2, 2, unset_entry})},
      {"hasKey",
       shallow({2, 2, [](Arguments a) -> Value { return a[0].map().contains(a[1].string()); }})},
      {"pluck", {1, kAny, plucked}},
      {"keys", {0, kAny, keys_in}},
      {"values", {1, 1, values_in}},
      {"pick", {1, kAny, some_entries<true>}},
      {"omit", {1, kAny, some_entries<false>}},
      {"dig", {3, kAny, dig}},
      {"merge", {1, kAny, merge_all<false>}},
      {"mergeOverwrite", {1, kAny, merge_all<true>}}};
}

}  // namespace drover::gotemplate
