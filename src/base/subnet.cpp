#include "base/subnet.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace drover {

std::optional<Subnet> Subnet::parse(std::string_view text) {
  const Strings parts = split(text, "/");
  Subnet subnet{.is_v4 = !contains(text, ":")};
  std::array<unsigned char, 16> bytes{};
  subnet.length = parts.size() == 1 ? subnet.width() : parse_integer<int>(parts[1]).value_or(-1);
  if (parts.size() > 2 || subnet.length < 0 || subnet.length > subnet.width() ||
      inet_pton(subnet.is_v4 ? AF_INET : AF_INET6, parts[0].c_str(), bytes.data()) != 1)
    return std::nullopt;
  for (int i = 0; i < subnet.width() / 8; ++i)
    subnet.address = (subnet.address << 8U) | bytes.at(i);
  return subnet;
}

std::string Subnet::write(Bits bits) const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(is_v4 ? AF_INET : AF_INET6, Subnet{bits, length, is_v4}.bytes().data(),
                   text.data(), text.size());
}

std::string Subnet::text() const {
  return length == width() ? write(address) : fmt::format("{}/{}", write(address), length);
}

bool Subnet::holds(const Subnet& other) const {
  return is_v4 == other.is_v4 && first() <= other.first() && other.last() <= last();
}

bool Subnet::lies_in(std::string_view subnets) const {
  return std::ranges::any_of(split(subnets, " "), [&](const std::string& text) {
    return parse(text).value().holds(*this);
  });
}

std::optional<bool> Subnet::is_of_rfc(std::string_view number) const {
  static const StringMap kReserved{
      {"919", "255.255.255.255"},
      {"1112", "224.0.0.0/4"},
      {"1122", "0.0.0.0/8 127.0.0.0/8"},
      {"1918", "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16"},
      {"2544", "198.18.0.0/15"},
      {"2765", "::ffff:0:0/96"},
      {"2928", "2001::/16"},
      {"3056", "2002::/16"},
      {"3068", "192.88.99.0/24 2002:c058:6301::/120"},
      {"3171", "224.0.0.0/4"},
      {"3330",
       "0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.2.0/24 "
       "192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 224.0.0.0/4 240.0.0.0/4"},
      {"3849", "2001:db8::/32"},
      {"3927", "169.254.0.0/16"},
      {"4038", "::ffff:0:0/96"},
      {"4193", "fc00::/7"},
      {"4291", "::/96 ::ffff:0:0/96 fe80::/10 fec0::/10 ff00::/8"},
      {"4380", "2001::/32"},
      {"4773", "2001::/23"},
      {"4843", "2001:10::/28"},
      {"5180", "2001:200::/48"},
      {"5735", "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 198.18.0.0/15"},
      {"5737", "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24"},
      {"6052", "64:ff9b::/96"},
      {"6333", "192.0.0.0/29"},
      {"6598", "100.64.0.0/10"},
      {"6666", "100::/64"},
      {"6890",
       "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 "
       "192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 "
       "240.0.0.0/4 ::1 :: 64:ff9b::/96 ::ffff:0:0/96 100::/64 2001::/16 2002::/16 fc00::/7 "
       "fe80::/10"},
      {"7335", "192.0.0.0/29"}};
  const std::string* subnets = lookup(kReserved, number);
  return subnets == nullptr ? std::nullopt : std::optional(lies_in(*subnets));
}

bool Subnet::is_private() const { return is_of_rfc("6890") == true; }

bool Subnet::is_forwardable() const {
  return !lies_in(
      "0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 192.0.0.0/24 192.0.2.0/24 198.51.100.0/24 "
      "203.0.113.0/24 240.0.0.0/4 ::1 :: ::ffff:0:0/96 2001:db8::/32 2001:10::/28 fe80::/10");
}

std::string Subnet::bytes() const {
  std::string bytes;
  for (int shift = width() - 8; shift >= 0; shift -= 8)
    bytes += static_cast<char>(address >> static_cast<unsigned>(shift));
  return bytes;
}

Subnet Subnet::of_bytes(std::string_view bytes) {
  Subnet subnet{.is_v4 = bytes.size() == 4};
  for (const unsigned char byte : bytes) subnet.address = (subnet.address << 8U) | byte;
  subnet.length = subnet.width();
  return subnet;
}

std::string first_address(const Strings& addresses, bool is_v4) {
  for (const std::string& address : addresses) {
    if (contains(address, ":") != is_v4) return address.substr(0, address.find('/'));
  }
  return "";
}

std::string first_address(const Strings& addresses) {
  const std::string address = first_address(addresses, true);
  return address.empty() ? first_address(addresses, false) : address;
}

std::string with_port(const std::string& address, std::string_view port) {
  return fmt::format("{}:{}", contains(address, ":") ? "[" + address + "]" : address, port);
}

}  // namespace drover
