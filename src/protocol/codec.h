#pragma once

// The one encoding of messages and stored records: JSON under the members' own names. It is
// apart from Nomad's JSON, so that either can change without the other.

#include "base/reflect.h"

namespace drover::protocol {

template <class T>
std::string to_bytes(const T& value) {
  JsonWriter out;
  reflect::write<reflect::Keys::kMember>(out, value);
  return out.take();
}

template <class T>
Result<T> from_bytes(std::string_view bytes) {
  const Json json = TRY(parse_json(bytes));
  if (!json.is_object()) return invalid("expected an object");
  T value;
  TRY(reflect::read<reflect::Keys::kMember>(json, value));
  return value;
}

}  // namespace drover::protocol
