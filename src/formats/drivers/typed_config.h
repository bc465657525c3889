// Reads a driver's `config` into a struct, whose members define its keys. This header is slow to
// compile.
#pragma once

#include "base/check.h"
#include "base/reflect.h"
#include "formats/drivers/traits.h"

namespace drover::formats {

template <class... Structs>
Schema keys_of_config();

template <class T>
Field key_for_member(std::string_view name) {
  if constexpr (kIs<T, std::optional>) {
    return key_for_member<typename T::value_type>(name);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return text(name);
  } else if constexpr (std::is_same_v<T, bool>) {
    return flag(name);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return whole(name);
  } else if constexpr (std::is_same_v<T, Duration>) {
    return duration(name);
  } else if constexpr (std::is_same_v<T, Strings>) {
    return texts(name);
  } else if constexpr (std::is_same_v<T, StringMap>) {
    return text_map(name);
  } else if constexpr (kIs<T, std::vector>) {
    return blocks(name, keys_of_config<typename T::value_type>());
  } else {
    return block(name, keys_of_config<T>());
  }
}

// A schema with one key for each member of the structs, with the member's name and type.
template <class... Structs>
Schema keys_of_config() {
  Schema keys;
  const auto add = [&](auto object) {
    reflect::for_each_member<reflect::Keys::kMember>(
        object, [&]<class T>(const std::string& name, const T&) {
          keys.push_back(key_for_member<T>(name));
        });
  };
  (add(Structs{}), ...);
  return keys;
}

// Requires: `shaped` has been given the shape of the struct's keys.
template <class T>
T read_config(const Json& shaped) {
  T config;
  CHECK(reflect::read<reflect::Keys::kMember>(shaped, config).has_value());
  return config;
}

// Requires: the schema has a key of that name.
Field& key_named(Schema& schema, std::string_view name);

// The helpers below are for a driver's `check` function.
inline bool is_left_for_run_time(std::string_view text) { return contains(text, "${"); }
void check_work_dir(const std::string& directory, const model::Place& place);
void check_oom_score(std::int64_t score, const model::Place& place);
void check_amount(std::int64_t amount, std::string_view key, const model::Place& place);

}  // namespace drover::formats
