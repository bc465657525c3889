// The functions of go-sockaddr's templates.
#include "lang/gotemplate/functions.h"

#include <algorithm>

#include "lang/gotemplate/addresses.h"
#include "lang/gotemplate/addresses/selection.h"

namespace drover::gotemplate {

namespace {

Value address_list(const OwnAddresses& addresses) {
  Value::List items;
  for (const OwnAddress& own : addresses)
    items.emplace_back(
        Struct{.type = "sockaddr.IfAddr",
               .fields = {{"SockAddr", own.subnet.text()}, {"Name", own.link.interface}},
               .native = own});
  return items;
}

// Of a list, or of one of its items.
OwnAddresses addresses_in(const Value& value) {
  OwnAddresses addresses;
  for (const Value& item :
       value.kind() == Value::Kind::kList ? Arguments(value.list()) : Arguments(&value, 1))
    addresses.push_back(native_of<OwnAddress>(item, "an interface's address"));
  return addresses;
}

OwnAddresses only(OwnAddresses addresses, const std::function<bool(const OwnAddress&)>& keep) {
  std::erase_if(addresses, std::not_fn(keep));
  return addresses;
}

OwnAddresses all_addresses(const Context& context, std::string_view order = "") {
  OwnAddresses addresses = addresses_in(context.inputs().dot);
  sort_addresses(addresses, order);
  return addresses;
}

Value default_interfaces(Arguments, Context& context) {
  const OwnAddresses found = only(all_addresses(context),
                                  [](const OwnAddress& own) { return own.link.has_default_route; });
  if (found.empty()) throw Mistake("no interface has a default route");
  return address_list(found);
}

template <bool IsPrivate>
Value usable_interfaces(Arguments, Context& context) {
  return address_list(only(all_addresses(context, "default,type,size"), [](const OwnAddress& own) {
    return own.subnet.is_private() == IsPrivate && own.subnet.is_forwardable() &&
           is_selected(own, "flag", "up");
  }));
}

std::string attribute_of_first(const OwnAddresses& addresses, std::string_view name) {
  return addresses.empty() ? "" : attribute_of(addresses[0], name);
}

std::string attribute_of_each(const OwnAddresses& addresses, std::string_view name,
                              const std::string& separator) {
  Strings texts;
  for (const OwnAddress& own : addresses) texts.push_back(attribute_of(own, name));
  return joined(texts, separator);
}

template <bool IsPrivate>
Value first_usable_address(Arguments args, Context& context) {
  return attribute_of_first(addresses_in(usable_interfaces<IsPrivate>(args, context)), "address");
}

template <bool IsPrivate>
Value every_address(Arguments, Context& context) {
  const auto suits = [](const OwnAddress& own) {
    return own.subnet.is_private() == IsPrivate && (!IsPrivate || own.subnet.is_forwardable());
  };
  return attribute_of_each(only(all_addresses(context, "type,size"), suits), "address", " ");
}

OwnAddresses of_interface(const Value& pattern, const Context& context) {
  return only(all_addresses(context, "type,size"),
              [&](const OwnAddress& own) { return is_selected(own, "name", pattern.string()); });
}

Value address_of_interface(Arguments args, Context& context) {
  return attribute_of_first(only(of_interface(args[0], context),
                                 [](const OwnAddress& own) { return own.subnet.is_forwardable(); }),
                            "address");
}

// Addresses that are chosen by subnet come in the order of the alternatives.
Value included(Arguments args) {
  const std::string selector = ascii_lower(args[0].string());
  const bool is_ordered = selector == "network" || selector.starts_with("rfc");
  OwnAddresses all;
  for (const std::string& wanted :
       is_ordered ? parts_of(args[1].string(), "|") : Strings{args[1].string()}) {
    std::ranges::move(
        only(addresses_in(args[2]),
             [&](const OwnAddress& own) { return is_selected(own, selector, wanted); }),
        std::back_inserter(all));
    require_size(all.size() * sizeof(OwnAddress));
  }
  return address_list(all);
}

Value excluded(Arguments args) {
  return address_list(only(addresses_in(args[2]), [&](const OwnAddress& own) {
    return !is_selected(own, ascii_lower(args[0].string()), args[1].string());
  }));
}

Value sorted_addresses(Arguments args, Context& context) {
  OwnAddresses addresses = addresses_in(args[1]);
  context.charge(addresses.size() * addresses.size() * args[0].weight());
  sort_addresses(addresses, args[0].string());
  return address_list(addresses);
}

Value without_repeats(Arguments args) {
  const std::string key = ascii_lower(args[0].string());
  if (key != "address" && key != "name")
    throw Mistake("unsupported unique constraint " + quote(key));
  OwnAddresses addresses = addresses_in(args[1]);
  const auto repeats = std::ranges::unique(addresses, {}, [&](const OwnAddress& own) {
    return key == "name" ? own.link.interface : own.subnet.text();
  });
  addresses.erase(repeats.begin(), repeats.end());
  return address_list(addresses);
}

Value limited(Arguments args) {
  const Value::List& all = args[1].list();
  if (args[0].integer() < 0) throw Mistake("the limit is negative");
  return Value::List(all.begin(), all.begin() + std::min(args[0].integer(), std::ssize(all)));
}

Value from_offset(Arguments args) {
  const Value::List& all = args[1].list();
  const std::int64_t offset = args[0].integer();
  if (offset > std::ssize(all) || offset < -std::ssize(all))
    throw Mistake("the offset is past the end of the list");
  return Value::List((offset < 0 ? all.end() : all.begin()) + offset, all.end());
}

Value computed(Arguments args) {
  OwnAddresses addresses = addresses_in(args[2]);
  for (OwnAddress& own : addresses)
    own.subnet = moved(own.subnet, ascii_lower(args[0].string()), args[1].string());
  return address_list(addresses);
}

}  // namespace

Functions address_functions() {
  return {{"GetAllInterfaces", {0, 0, [](Arguments, Context& c) { return c.inputs().dot; }}},
          {"GetDefaultInterfaces", {0, 0, default_interfaces}},
          {"GetPrivateInterfaces", {0, 0, usable_interfaces<true>}},
          {"GetPublicInterfaces", {0, 0, usable_interfaces<false>}},
          {"GetPrivateIP", {0, 0, first_usable_address<true>}},
          {"GetPublicIP", {0, 0, first_usable_address<false>}},
          {"GetPrivateIPs", {0, 0, every_address<true>}},
          {"GetPublicIPs", {0, 0, every_address<false>}},
          {"GetInterfaceIP", {1, 1, address_of_interface}},
          {"GetInterfaceIPs",
           {1, 1,
            [](Arguments a, Context& c) -> Value {
              return attribute_of_each(of_interface(a[0], c), "address", " ");
            }}},
          {"include", {3, 3, included}},
          {"exclude", {3, 3, excluded}},
          {"sort", {2, 2, sorted_addresses}},
          {"unique", {2, 2, without_repeats}},
          {"limit", {2, 2, limited}},
          {"offset", {2, 2, from_offset}},
          {"math", {3, 3, computed}},
          {"attr",
           {2, 2,
            [](Arguments a) -> Value {
              return attribute_of_first(addresses_in(a[1]), a[0].string());
            }}},
          {"join", {3, 3, [](Arguments a) -> Value {
                      return attribute_of_each(addresses_in(a[2]), a[0].string(), a[1].string());
                    }}}};
}

Result<std::string> fill_in_address(std::string_view text, const InterfaceAddresses& addresses) {
  OwnAddresses all;
  for (const InterfaceAddress& link : addresses) {
    if (const auto subnet = Subnet::parse(fmt::format("{}/{}", link.address, link.prefix_length)))
      all.push_back({*subnet, link});
  }
  return TRY(Template::parse(text, {}, Dialect::kAddress))
      .render({.refuses_missing_keys = true, .dot = address_list(all)});
}

}  // namespace drover::gotemplate
