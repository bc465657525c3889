#pragma once

// The one encoding of messages and stored records. It is apart from Nomad's JSON, so that either
// can change without the other. Slow to compile: include it from source files only.
//
//   number, enum, time   a varint; zigzag if it has a sign
//   id                   16 bytes
//   text, list, map      a count, then the content
//   optional, variant    an index, then the content
//   struct               its length in bytes, then its fields in the order of their numbers
//
// A reader skips the fields that it does not know, and leaves members whose fields are missing as
// they are. base/layout.h says how a type declares its fields.

#include <bit>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "base/layout.h"
#include "base/raw_json.h"
#include "base/result.h"
#include "base/shared_list.h"
#include "base/time.h"
#include "base/uuid.h"

namespace drover {

class Encoder {
 public:
  template <std::unsigned_integral T>
  void put(T number) {
    put_varint(number);
  }
  template <std::signed_integral T>
  void put(T number) {
    const auto doubled = static_cast<std::uint64_t>(number) << 1U;
    put_varint(number < 0 ? ~doubled : doubled);
  }
  template <class T>
    requires std::is_enum_v<T>
  void put(T value) {
    put_varint(stored_number_of(value));
  }
  void put(Duration duration) { put(duration.count()); }
  void put(Instant instant) { put(instant.time_since_epoch()); }
  void put(double number) { put_varint(std::bit_cast<std::uint64_t>(number)); }
  void put(Uuid id);
  void put(const std::string& text);
  void put(const RawJson& json) { put(json.text); }

  template <class T>
  void put(const std::shared_ptr<const T>& shared) {
    put(*shared);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }
  template <class... Ts>
  void put(const std::variant<Ts...>& choice) {
    using Stored = layout::Alternatives<std::variant<Ts...>>;
    std::visit(
        [this]<class T>(const T& held) {
          put(boost::mp11::mp_find<Stored, T>::value);
          this->put(held);
        },
        choice);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const SharedList<T>& list) {
    put(list.items());
  }
  template <class T>
  void put(const std::map<std::string, T, std::less<>>& map) {
    put(map.size());
    for (const auto& [key, item] : map) {
      put(key);
      put(item);
    }
  }
  template <layout::Struct T>
  void put(const T& object) {
    bytes_ += '\0';
    const std::size_t start = bytes_.size();
    layout::for_each_field<T>([&](const auto& field) {
      field.write(object, [this](const auto& value) { this->put(value); });
    });
    set_length_before(start);
  }

  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  void put_varint(std::uint64_t number);
  void set_length_before(std::size_t start);

  std::string bytes_;
};

// After its first error, every read gives zero or nothing.
class Decoder {
 public:
  // A few bytes can decode to a large struct, so the memory of lists and maps has its own limit.
  Decoder(std::string_view bytes, std::size_t memory_limit)
      : rest_(bytes), memory_left_(memory_limit) {}

  template <std::unsigned_integral T>
  void get(T& number) {
    number = static_cast<T>(varint(std::numeric_limits<T>::max()));
  }
  template <std::signed_integral T>
  void get(T& number) {
    const std::uint64_t bits = varint(std::numeric_limits<std::make_unsigned_t<T>>::max());
    number = static_cast<T>((bits & 1U) != 0 ? ~(bits >> 1U) : bits >> 1U);
  }
  template <class T>
    requires std::is_enum_v<T>
  void get(T& value) {
    static constexpr auto kAll = enumerators_of(T{});
    value = kAll[varint(kAll.size() - 1)].value;
  }
  void get(Duration& duration);
  void get(Instant& instant);
  void get(double& number) { number = std::bit_cast<double>(varint()); }
  void get(Uuid& id);
  void get(std::string& text) { text = take(varint()); }
  void get(RawJson& json) { get(json.text); }

  template <class T>
  void get(std::shared_ptr<const T>& shared) {
    auto fresh = std::make_shared<T>();
    get(*fresh);
    shared = std::move(fresh);
  }
  template <class T>
  void get(std::optional<T>& maybe) {
    maybe.reset();
    if (varint(1) == 1) get(maybe.emplace(T{}));
  }
  template <class... Ts>
  void get(std::variant<Ts...>& choice) {
    using Stored = layout::Alternatives<std::variant<Ts...>>;
    boost::mp11::mp_with_index<sizeof...(Ts)>(varint(sizeof...(Ts) - 1), [&](auto index) {
      get(choice.template emplace<boost::mp11::mp_at_c<Stored, index>>());
    });
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.resize(count_of(sizeof(T)));
    for (T& item : items) get(item);
  }
  template <class T>
  void get(SharedList<T>& list) {
    get(list.edit());
  }
  template <class T>
  void get(std::map<std::string, T, std::less<>>& map) {
    constexpr std::size_t kEntrySize = sizeof(T) + 64;
    for (std::size_t left = count_of(kEntrySize); left > 0; --left)
      get(map.try_emplace(map.end(), std::string(take(varint())))->second);
  }
  template <layout::Struct T>
  void get(T& object) {
    const std::string_view members = take(varint());
    const std::string_view after = std::exchange(rest_, members);
    layout::for_each_field<T>([&](const auto& field) {
      if (!rest_.empty()) field.read(object, [this](auto& value) { this->get(value); });
    });
    if (problem_.empty()) rest_ = after;
  }

  [[nodiscard]] Status finish() const;

 private:
  std::uint64_t varint(std::uint64_t most = std::numeric_limits<std::uint64_t>::max());
  std::string_view take(std::size_t count);
  std::size_t count_of(std::size_t item_size);
  void give_up(std::string_view problem);

  std::string_view rest_;
  std::size_t memory_left_;
  std::string_view problem_;
};

template <class T>
std::string to_bytes(const T& value) {
  Encoder out;
  out.put(value);
  return out.take();
}

template <class T>
Result<T> from_bytes(std::string_view bytes, std::size_t memory_limit = 1U << 30U) {
  Decoder in(bytes, memory_limit);
  T value;
  in.get(value);
  TRY(in.finish());
  return value;
}

template <class T>
Result<T> read_row(std::uint64_t key, std::string_view bytes) {
  Result<T> value = from_bytes<T>(bytes);
  if (!value) return invalid("row {} is damaged: {}", key, value.error().message);
  return value;
}

}  // namespace drover
