#include "base/reflect.h"

#include <algorithm>
#include <array>

namespace drover::reflect {
namespace {

template <class Number>
Status read_number(const Json& json, Number& out) {
  boost::json::error_code error;
  out = json.to_number<Number>(error);
  if (error)
    return invalid("expected a {}, not {}",
                   std::is_integral_v<Number> ? "whole number in range" : "number",
                   quote(to_display_text(json)));
  return {};
}

}  // namespace

std::string key_for(std::string_view member, Keys keys) {
  constexpr std::array<std::string_view, 11> kAcronyms{"ttl",  "cni", "id",  "cpu", "mb", "ui",
                                                       "grpc", "ip",  "dns", "se",  "tls"};
  member = trim(member, "_");  // `namespace_` only avoids the keyword.
  if (keys == Keys::kMember) return std::string(member);
  std::string key;
  for (const std::string& word : split(member, "_")) {
    const bool acronym = std::ranges::find(kAcronyms, word) != kAcronyms.end();
    key += acronym ? ascii_upper(word) : ascii_upper(word.substr(0, 1)) + word.substr(1);
  }
  return key;
}

Failure under(std::string_view key, const Error& error) {
  return invalid("{}: {}", key, error.message);
}

Status read_plain(const Json& json, int& out) { return read_number(json, out); }
Status read_plain(const Json& json, std::int64_t& out) { return read_number(json, out); }
Status read_plain(const Json& json, std::uint64_t& out) { return read_number(json, out); }
Status read_plain(const Json& json, double& out) { return read_number(json, out); }

Status read_plain(const Json& json, bool& out) {
  if (!json.is_bool()) return invalid("expected true or false");
  out = json.get_bool();
  return {};
}

Status read_plain(const Json& json, std::string& out) {
  if (!json.is_string()) return invalid("expected a string");
  out = json.get_string();
  return {};
}

Status read_plain(const Json& json, Duration& out) {
  std::int64_t nanos = 0;
  TRY(read_number(json, nanos));
  out = Duration(nanos);
  return {};
}

Status read_plain(const Json& json, Instant& out) {
  Duration since_epoch{};
  TRY(read_plain(json, since_epoch));
  out = Instant(since_epoch);
  return {};
}

Status read_plain(const Json& json, RawJson& out) {
  out.text = to_text(json);
  return {};
}

}  // namespace drover::reflect
