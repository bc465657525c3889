#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"

namespace drover {

// An IPv4 or IPv6 address with the length of its prefix.
struct Subnet {
  using Bits = __uint128_t;

  Bits address = 0;
  int length = 0;
  bool is_v4 = true;

  // As in "10.1.2.3/16". A bare address is a subnet of one.
  static std::optional<Subnet> parse(std::string_view text);

  [[nodiscard]] int width() const { return is_v4 ? 32 : 128; }
  [[nodiscard]] Bits all_ones() const { return ~Bits{} >> (128 - width()); }
  [[nodiscard]] Bits host_mask() const { return length == width() ? 0 : all_ones() >> length; }
  [[nodiscard]] Bits first() const { return address & ~host_mask(); }
  [[nodiscard]] Bits last() const { return address | host_mask(); }
  // Writes any address of this one's family.
  [[nodiscard]] std::string write(Bits bits) const;
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool holds(const Subnet& other) const;
  [[nodiscard]] bool overlaps(const Subnet& other) const {
    return holds(other) || other.holds(*this);
  }
  // The address that is `number` above its first, with the same length.
  [[nodiscard]] Subnet host(Bits number) const { return {first() + number, length, is_v4}; }
  [[nodiscard]] std::string bare() const { return write(address); }
  [[nodiscard]] std::string bytes() const;  // In network order.
  static Subnet of_bytes(std::string_view bytes);
  // Whether all of it lies in one of the subnets, which have spaces between them.
  [[nodiscard]] bool lies_in(std::string_view subnets) const;
  // Empty for an RFC that reserves no addresses.
  [[nodiscard]] std::optional<bool> is_of_rfc(std::string_view number) const;
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] bool is_forwardable() const;
};

// The first of the addresses that is of this family, without its length. Empty if there is none.
std::string first_address(const Strings& addresses, bool is_v4);
// Likewise, of either family, and IPv4 if there is one.
std::string first_address(const Strings& addresses);
// As in "10.0.0.1:80" and "[::1]:80".
std::string with_port(const std::string& address, std::string_view port);

}  // namespace drover
