#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/raw_json.h"
#include "base/text.h"
#include "base/time.h"
#include "base/uuid.h"

namespace drover {

// Writes JSON straight to a string. Malformed UTF-8 becomes U+FFFD, so the output always parses.
class JsonWriter {
 public:
  JsonWriter& key(std::string_view name);

  void value(std::nullptr_t) { raw("null"); }
  void value(std::same_as<bool> auto flag) { raw(flag ? "true" : "false"); }
  template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
  void value(Integer number) {
    raw(std::to_string(number));
  }
  void value(double number);
  void value(std::string_view text);
  void value(Duration duration) { value(duration.count()); }
  void value(Instant instant) { value(instant.time_since_epoch()); }
  void value(Uuid id) { value(id.text()); }
  void value(const RawJson& json) { raw(json.text); }
  void value(const Strings& list) {
    array(list, [&](const std::string& item) { value(item); });
  }
  template <class T>
  void value(const std::map<std::string, T, std::less<>>& map) {
    object([&] {
      for (const auto& [name, item] : map) field(name, item);
    });
  }

  template <class T>
  JsonWriter& field(std::string_view name, const T& item) {
    key(name).value(item);
    return *this;
  }

  void object(std::invocable auto write_fields) { enclose('{', write_fields, '}'); }
  void object(std::string_view name, std::invocable auto write_fields) {
    key(name).object(write_fields);
  }
  void array(std::invocable auto write_items) { enclose('[', write_items, ']'); }
  void array(const auto& items, auto write_item) {
    array([&] {
      for (const auto& item : items) write_item(item);
    });
  }

  // Requires: `json` is one whole value.
  void raw(std::string_view json);
  [[nodiscard]] std::size_t size() const { return text_.size(); }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  void separate();
  void enclose(char open, auto& write, char close) {
    separate();
    text_ += open;
    write();
    text_ += close;
  }

  std::string text_;
};

// The text of the object whose fields `write_fields(writer)` writes.
std::string json_object(auto write_fields) {
  JsonWriter out;
  out.object([&] { write_fields(out); });
  return out.take();
}

}  // namespace drover
