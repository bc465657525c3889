#include "lang/gotemplate/addresses/selection.h"

#include <re2/re2.h>

#include <algorithm>

#include "lang/gotemplate/value.h"

namespace drover::gotemplate {

namespace {

bool has_link_flag(const OwnAddress& own, std::string_view flag) {
  return std::ranges::count(own.link.flags, flag) > 0;
}

// Empty if the word is about the link alone.
std::optional<bool> is_of_class(const Subnet& subnet, const std::string& word) {
  static const StringMap kClasses{{"loopback", "127.0.0.0/8 ::1"},
                                  {"multicast", "224.0.0.0/4 ff00::/8"},
                                  {"unspecified", "0.0.0.0 ::"},
                                  {"link-local unicast", "169.254.0.0/16 fe80::/10"},
                                  {"link-local multicast", "224.0.0.0/24 ff02::/16"},
                                  {"interface-local multicast", "ff01::/16"}};
  const Subnet host{subnet.address, subnet.width(), subnet.is_v4};
  if (word == "forwardable") return subnet.is_forwardable();
  if (word == "global unicast")
    return !host.lies_in("255.255.255.255") &&
           std::ranges::none_of(kClasses,
                                [&](const auto& each) { return host.lies_in(each.second); });
  const std::string* subnets = lookup(kClasses, word);
  return subnets == nullptr ? std::nullopt : std::optional(host.lies_in(*subnets));
}

// The link must have all the flags that are named, unless the address is of a class that is.
bool has_flags(const OwnAddress& own, const Strings& words) {
  std::optional<bool> link_has_all;
  bool is_of_any_class = false;
  for (const std::string& word : words) {
    const bool is_of_link =
        std::ranges::count(split("up down broadcast loopback multicast point-to-point", " "),
                           word) > 0;
    const std::optional<bool> is_in_class = is_of_class(own.subnet, word);
    if (!is_of_link && !is_in_class) throw Mistake("unknown interface flag " + quote(word));
    if (is_of_link)
      link_has_all = link_has_all != false &&
                     (word == "down" || has_link_flag(own, replace_all(word, "-", "")));
    is_of_any_class = is_of_any_class || is_in_class == true;
  }
  return link_has_all == true || is_of_any_class;
}

bool is_alternative(const Subnet& subnet, std::string_view selector, const std::string& word) {
  std::optional<bool> holds;
  if (selector == "rfc" || selector == "rfcs") holds = subnet.is_of_rfc(word);
  if (const auto outer = Subnet::parse(word); outer && selector == "network")
    holds = outer->holds(subnet);
  if (const auto size = parse_integer<int>(word);
      size && selector == "size" && *size <= subnet.width())
    holds = subnet.length == size;
  if (selector == "type" && std::ranges::count(split("ip ipv4 ipv6 unix", " "), word) > 0)
    holds = word == "ip" || word == (subnet.is_v4 ? "ipv4" : "ipv6");
  if (!holds) throw Mistake(fmt::format("{} cannot select by {}", quote(word), quote(selector)));
  return *holds;
}

std::weak_ordering order_by(std::string_view key, const OwnAddress& a, const OwnAddress& b) {
  const bool is_one_family = a.subnet.is_v4 == b.subnet.is_v4;
  if (key == "default")
    return std::compare_three_way()(b.link.has_default_route, a.link.has_default_route);
  if (key == "private")
    return std::compare_three_way()(b.subnet.is_private(), a.subnet.is_private());
  if (key == "type") return std::compare_three_way()(b.subnet.is_v4, a.subnet.is_v4);
  if (key == "name") return a.link.interface <=> b.link.interface;
  if (key == "address" && is_one_family) return a.subnet.address <=> b.subnet.address;
  if (key == "size" && is_one_family) return a.subnet.length <=> b.subnet.length;
  if (key == "address" || key == "size" || key == "port") return std::weak_ordering::equivalent;
  throw Mistake("unknown sort type " + quote(key));
}

std::string octets_of(const Subnet& subnet) {
  Strings octets;
  for (int shift = subnet.width() - 8; shift >= 0; shift -= 8)
    octets.push_back(std::to_string(static_cast<std::uint8_t>(subnet.address >> shift)));
  return join(octets, " ");
}

}  // namespace

std::string attribute_of(const OwnAddress& own, std::string_view name) {
  const Subnet& subnet = own.subnet;
  const int edge = subnet.is_v4 && subnet.length < 31 ? 1 : 0;
  StringMap all{{"address", subnet.write(subnet.address)},
                {"host", subnet.write(subnet.address)},
                {"string", subnet.text()},
                {"type", subnet.is_v4 ? "IPv4" : "IPv6"},
                {"name", own.link.interface},
                {"flags", own.link.flags.empty() ? "0" : join(own.link.flags, "|")},
                {"port", "0"},
                {"netmask", subnet.write(~subnet.host_mask())},
                {"network", subnet.write(subnet.first())},
                {"mask_bits", std::to_string(subnet.length)},
                {"size", fmt::format("{}", subnet.host_mask() + 1)},
                {"hex", fmt::format("{:0{}x}", subnet.address, subnet.width() / 4)},
                {"binary", fmt::format("{:0{}b}", subnet.address, subnet.width())},
                {"octets", octets_of(subnet)},
                {"first_usable", subnet.write(subnet.first() + edge)},
                {"last_usable", subnet.write(subnet.last() - edge)},
                {subnet.is_v4 ? "uint32" : "uint128", fmt::format("{}", subnet.address)}};
  if (subnet.is_v4) all["broadcast"] = subnet.write(subnet.last());
  if (const std::string* value = lookup(all, ascii_lower(name))) return *value;
  throw Mistake(fmt::format("unsupported attribute name {}.{}", quote(name),
                            did_you_mean(name, keys_of(all))));
}

bool is_selected(const OwnAddress& own, std::string_view selector, const std::string& wanted) {
  if (selector == "name" || selector == "address" || selector == "port") {
    const RE2 pattern(wanted, RE2::Quiet);
    if (!pattern.ok()) throw Mistake("error parsing regexp: " + pattern.error());
    return RE2::PartialMatch(attribute_of(own, selector == "address" ? "string" : selector),
                             pattern);
  }
  const Strings words = split(ascii_lower(wanted), "|");
  if (selector == "flag" || selector == "flags") return has_flags(own, words);
  return std::ranges::count_if(words, [&](const std::string& word) {
           return is_alternative(own.subnet, selector, word);
         }) > 0;
}

// Two addresses of different families tie by address and by size, which is no strict order. So this
// is an insertion sort, as Go's is for a short list.
void sort_addresses(OwnAddresses& addresses, std::string_view keys) {
  const Strings words = split_at_commas(ascii_lower(keys));
  const auto is_before = [&](const OwnAddress& a, const OwnAddress& b) {
    for (const std::string& word : words) {
      if (const auto order = order_by(trim(word, "+-"), a, b); std::is_neq(order))
        return std::is_lt(order) != word.starts_with('-');
    }
    return false;
  };
  for (const std::string& word : words) std::ignore = order_by(trim(word, "+-"), {}, {});
  for (std::size_t i = 1; i < addresses.size(); ++i) {
    for (std::size_t j = i; j > 0 && is_before(addresses[j], addresses[j - 1]); --j)
      std::swap(addresses[j], addresses[j - 1]);
  }
}

Subnet moved(Subnet subnet, std::string_view operation, std::string_view amount) {
  const bool has_sign = amount.starts_with('+') || amount.starts_with('-');
  const auto number = parse_integer<std::uint64_t>(amount.substr(has_sign ? 1 : 0));
  if (!number || has_sign == (operation == "mask") ||
      (!has_sign && std::cmp_greater(*number, subnet.width())))
    throw Mistake(fmt::format("{} is no amount for {}", quote(amount), quote(operation)));
  const Subnet::Bits step = amount[0] == '-' ? -Subnet::Bits{*number} : *number;
  if (operation == "address") {
    subnet.address = (subnet.address + step) & subnet.all_ones();
  } else if (operation == "network") {
    subnet.address = subnet.first() | (step & subnet.host_mask());
  } else if (operation == "mask") {
    subnet.address = Subnet{subnet.address, static_cast<int>(*number), subnet.is_v4}.first();
    subnet.length = std::min(subnet.length, static_cast<int>(*number));
  } else {
    throw Mistake("unsupported math operation " + quote(operation));
  }
  return subnet;
}

}  // namespace drover::gotemplate
