#pragma once

// Described structs to and from JSON. Slow to compile: include it from source files only.

#include <boost/mp11/algorithm.hpp>
#include <optional>
#include <vector>

#include "base/describe.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/shared_list.h"

namespace drover::reflect {

enum class Keys : std::uint8_t {
  kMember,  // `kill_timeout`: the agent's configuration.
  kNomad,   // `KillTimeout`: the HTTP API.
};

std::string key_for(std::string_view member, Keys keys);

template <Keys K, class T>
void for_each_member(T& object, auto visit) {
  boost::mp11::mp_for_each<MembersOf<std::remove_const_t<T>>>([&](auto member) {
    static const std::string kKey = key_for(member.name, K);
    visit(kKey, object.*member.pointer);
  });
}

template <Keys K, class T>
void write(JsonWriter& out, const T& value);

template <Keys K, Described T>
void write_members(JsonWriter& out, const T& object) {
  for_each_member<K>(
      object, [&](const std::string& key, const auto& member) { write<K>(out.key(key), member); });
}

template <Keys K, class T>
void write(JsonWriter& out, const T& value) {
  if constexpr (Described<T>) {
    out.object([&] { write_members<K>(out, value); });
  } else if constexpr (kIs<T, std::optional>) {
    if (value) {
      write<K>(out, *value);
    } else {
      out.value(nullptr);
    }
  } else if constexpr (kIs<T, std::vector> || kIs<T, SharedList>) {
    out.array(value, [&](const auto& item) { write<K>(out, item); });
  } else if constexpr (kIs<T, std::map>) {
    out.object([&] {
      for (const auto& [key, item] : value) write<K>(out.key(key), item);
    });
  } else {
    out.value(value);
  }
}

Status read_plain(const Json& json, bool& out);
Status read_plain(const Json& json, int& out);
Status read_plain(const Json& json, std::int64_t& out);
Status read_plain(const Json& json, std::uint64_t& out);
Status read_plain(const Json& json, double& out);
Status read_plain(const Json& json, std::string& out);
Status read_plain(const Json& json, Duration& out);
Status read_plain(const Json& json, Instant& out);
Status read_plain(const Json& json, RawJson& out);
Failure under(std::string_view key, const Error& error);

// Leaves `out` unchanged where `json` is null or lacks a key. Keys that `out` has no member for are
// ignored.
template <Keys K, class T>
Status read(const Json& json, T& out);

// A struct or a map.
template <Keys K, class T>
Status read_object(const Json& object, T& out) {
  Status status;
  const auto read_member = [&](std::string_view key, auto& member) {
    if (!status) return;
    if (const Status result = read<K>(at(object, key), member); !result)
      status = under(key, result.error());
  };
  if constexpr (Described<T>) {
    for_each_member<K>(out, read_member);
  } else {
    for (const auto& field : object.get_object()) read_member(field.key(), out[field.key()]);
  }
  return status;
}

template <Keys K, class T>
Status read(const Json& json, T& out) {
  if (json.is_null()) return {};
  if constexpr (Described<T> || kIs<T, std::map>) {
    return json.is_object() ? read_object<K>(json, out) : invalid("expected an object");
  } else if constexpr (kIs<T, std::optional>) {
    out = typename T::value_type{};
    return read<K>(json, *out);
  } else if constexpr (kIs<T, SharedList>) {
    return read<K>(json, out.edit());
  } else if constexpr (kIs<T, std::vector>) {
    if (!json.is_array()) return invalid("expected a list");
    out.clear();
    for (const Json& item : json.get_array()) TRY(read<K>(item, out.emplace_back()));
    return {};
  } else {
    return read_plain(json, out);
  }
}

}  // namespace drover::reflect
