#include "base/json_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/unicode.h"

namespace drover {
namespace {

bool is_plain(unsigned char c) { return c >= ' ' && c < 0x7f && c != '"' && c != '\\'; }

// Appends the first character of `text`, and returns its size.
std::size_t append_special(std::string& out, std::string_view text) {
  const CodePoint point = first_code_point(text);
  switch (point.value) {
    case '"': out += "\\\""; break;
    case '\\': out += "\\\\"; break;
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default:
      if (point.value < ' ' || point.malformed()) {
        out += fmt::format("\\u{:04x}", static_cast<unsigned>(point.value));
      } else {
        out += text.substr(0, point.size);
      }
  }
  return point.size;
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ':';
  return *this;
}

void JsonWriter::value(double number) {
  raw(std::isfinite(number) ? fmt::format("{}", number) : "null");
}

void JsonWriter::value(std::string_view text) {
  separate();
  text_ += '"';
  while (!text.empty()) {
    const auto plain = static_cast<std::size_t>(
        std::ranges::find_if_not(text, [](char c) { return is_plain(c); }) - text.begin());
    text_ += text.substr(0, plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(append_special(text_, text));
  }
  text_ += '"';
}

void JsonWriter::raw(std::string_view json) {
  separate();
  text_ += json;
}

void JsonWriter::separate() {
  if (text_.empty()) return;
  const char last = text_.back();
  if (last != '{' && last != '[' && last != ':') text_ += ',';
}

}  // namespace drover
