// Declares a shape of JSON once, as a struct whose members have the names of its keys. The server
// writes it, the command line reads it, and the web page's types are made from it.
#pragma once

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/tuple/elem.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/describe.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/literal.h"
#include "base/text.h"

namespace drover {

// A key that is left out if it has no value. A std::optional is written as null instead.
template <class T>
struct Omittable : std::optional<T> {
  using std::optional<T>::optional;
  Omittable(std::optional<T> value) : std::optional<T>(std::move(value)) {}
};

// The value, or a default-constructed one if there is none.
template <class T>
const T& or_empty(const std::optional<T>& value) {
  static const T kEmpty{};
  return value ? *value : kEmpty;
}

template <class T>
const T& or_empty(const Result<T>& value) {
  static const T kEmpty{};
  return value ? *value : kEmpty;
}

template <class T>
struct Named {
  std::string name;
  T value;
};

// An object whose keys are names, such as those of groups. It keeps their order.
template <class T>
using Keyed = std::vector<Named<T>>;

// Null if it has no such key.
template <class T>
const T* find_named(const Keyed<T>& object, std::string_view name) {
  const auto found = std::ranges::find(object, name, &Named<T>::name);
  return found == object.end() ? nullptr : &found->value;
}

// Text that is one of the words, which are separated by bars. A newer server may send another.
template <Literal Words>
struct OneOf : std::string {
  static constexpr std::string_view kWords = Words.text.data();
  OneOf() = default;
  OneOf(const std::convertible_to<std::string_view> auto& word) : std::string(word) {}
};

// A time in RFC 3339. An Instant is written in nanoseconds instead.
struct DateText : std::string {
  DateText() = default;
  DateText(Instant instant) : std::string(format_instant(instant)) {}
  explicit DateText(std::string_view text) : std::string(text) {}
  [[nodiscard]] std::optional<Instant> instant() const { return parse_instant(*this); }
};

consteval std::string_view key_of_member(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('_') ? 1 : 0));
}

template <class T>
concept JsonType = requires { typename T::JsonBase; };

template <class T>
void write_json(JsonWriter& out, const T& value);

// A base that is no JSON type declares its own write_fields() and read_fields().
template <JsonType T>
void write_fields(JsonWriter& out, const T& object) {
  using Base = T::JsonBase;
  if constexpr (!std::is_void_v<Base>) write_fields(out, static_cast<const Base&>(object));
  T::for_each_key([&]<class Member>(std::string_view key, Member T::* member) {
    if constexpr (kIs<Member, Omittable>) {
      if (object.*member) write_json(out.key(key), *(object.*member));
    } else {
      write_json(out.key(key), object.*member);
    }
  });
}

template <class T>
constexpr bool kIsKeyed = false;
template <class T>
constexpr bool kIsKeyed<Keyed<T>> = true;

template <class T>
void write_json(JsonWriter& out, const T& value) {
  if constexpr (JsonType<T>) {
    out.object([&] { write_fields(out, value); });
  } else if constexpr (kIs<T, std::optional>) {
    if (value) {
      write_json(out, *value);
    } else {
      out.value(nullptr);
    }
  } else if constexpr (kIsKeyed<T>) {
    out.object([&] {
      for (const auto& entry : value) write_json(out.key(entry.name), entry.value);
    });
  } else if constexpr (kIs<T, std::vector>) {
    out.array(value, [&](const auto& item) { write_json(out, item); });
  } else if constexpr (std::same_as<T, Json>) {
    out.raw(to_text(value));
  } else {
    out.value(value);
  }
}

std::string json_text(const auto& value) {
  JsonWriter out;
  write_json(out, value);
  return out.take();
}

// What is absent or of another type reads as empty, and unknown keys are skipped, so that a program
// can read the answers of an older or a newer server.
template <class T>
T from_json(const Json& json);

template <JsonType T>
void read_fields(const Json& json, T& object) {
  using Base = T::JsonBase;
  if constexpr (!std::is_void_v<Base>) read_fields(json, static_cast<Base&>(object));
  T::for_each_key([&]<class Member>(std::string_view key, Member T::* member) {
    object.*member = from_json<Member>(at(json, key));
  });
}

template <class T>
T plain_from_json(const Json& json) {
  if constexpr (std::same_as<T, Json>) {
    return json;
  } else if constexpr (std::same_as<T, RawJson>) {
    return {to_text(json)};
  } else if constexpr (std::same_as<T, Duration>) {
    return Duration(plain_from_json<std::int64_t>(json));
  } else if constexpr (std::same_as<T, Instant>) {
    return Instant(plain_from_json<Duration>(json));
  } else if constexpr (std::same_as<T, bool>) {
    return json.is_bool() && json.get_bool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    boost::json::error_code ignored;
    return json.to_number<T>(ignored);
  } else {
    return json.is_string() ? T(std::string_view(json.get_string())) : T();
  }
}

template <class T>
T from_json(const Json& json) {
  T value{};
  if constexpr (JsonType<T>) {
    read_fields(json, value);
  } else if constexpr (kIs<T, std::optional> || kIs<T, Omittable>) {
    if (!json.is_null()) value.emplace(from_json<typename T::value_type>(json));
  } else if constexpr (kIsKeyed<T>) {
    for (const auto& field : members_of(json))
      value.push_back({field.key(), from_json<decltype(value[0].value)>(field.value())});
  } else if constexpr (kIs<T, std::map>) {
    for (const auto& field : members_of(json))
      value[field.key()] = from_json<typename T::mapped_type>(field.value());
  } else if constexpr (kIs<T, std::vector>) {
    for (const Json& item : items_of(json))
      value.push_back(from_json<typename T::value_type>(item));
  } else {
    value = plain_from_json<T>(json);
  }
  return value;
}

}  // namespace drover

// Each field is `(Type, Key)`. A key that is a keyword gets an underscore at its end.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define JSON_TYPE(Name, ...)           \
  struct Name {                        \
    JSON_BODY(Name, void, __VA_ARGS__) \
  }
#define JSON_SUBTYPE(Name, Base, ...)  \
  struct Name : Base {                 \
    JSON_BODY(Name, Base, __VA_ARGS__) \
  }

#define JSON_BODY(Name, Base, ...)                                                 \
  using JsonBase = Base;                                                           \
  BOOST_PP_SEQ_FOR_EACH(JSON_MEMBER, Name, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))  \
  static void for_each_key(const auto& visit) {                                    \
    BOOST_PP_SEQ_FOR_EACH(JSON_VISIT, Name, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
  }
#define JSON_MEMBER(r, Name, field) BOOST_PP_TUPLE_ELEM(0, field) BOOST_PP_TUPLE_ELEM(1, field){};
#define JSON_VISIT(r, Name, field)                                                  \
  visit(::drover::key_of_member(BOOST_PP_STRINGIZE(BOOST_PP_TUPLE_ELEM(1, field))), \
        &Name::BOOST_PP_TUPLE_ELEM(1, field));
// NOLINTEND(bugprone-macro-parentheses)
