#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace drover::gotemplate {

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
  // Whether all of it lies in one of the subnets, which have spaces between them.
  [[nodiscard]] bool lies_in(std::string_view subnets) const;
  // Empty for an RFC that reserves no addresses.
  [[nodiscard]] std::optional<bool> is_of_rfc(std::string_view number) const;
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] bool is_forwardable() const;
};

}  // namespace drover::gotemplate
