#include "cli/output.h"

#include <algorithm>

#include "base/unicode.h"
#include "os/system.h"

namespace drover::cli {
namespace {

void print_columns(std::string_view title, Rows rows, std::string_view gap) {
  std::vector<std::size_t> widths;
  for (Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = row[i].empty() ? "<none>" : replace_all(row[i], "\n", "\\n");
      widths[i] = std::max(widths[i], decode_utf8(row[i]).size());
    }
  }
  if (!title.empty()) print("\n{}\n", title);
  for (Strings& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      row[i].append(widths[i] - decode_utf8(row[i]).size(), ' ');
    print("{}\n", join(row, gap));
  }
}

}  // namespace

void write_raw(std::FILE* stream, std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stream);
  std::fflush(stream);
}

void write_text(std::FILE* stream, std::string_view text) {
  std::u32string shown = decode_utf8(text);
  std::ranges::replace_if(
      shown,
      [](char32_t c) { return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c < 0xa0); },
      kReplacementCharacter);
  write_raw(stream, encode_utf8(shown));
}

int print_json(const Json& json) {
  write_raw(stdout, to_indented_text(json) + "\n");
  return 0;
}

void print_table(std::string_view title, const Rows& rows) { print_columns(title, rows, "  "); }
void print_fields(std::string_view title, const Rows& rows) { print_columns(title, rows, " = "); }

std::string cell(const Json& object, std::string_view key) {
  const Json& value = at(object, key);
  if (!value.is_array()) return to_display_text(value);
  Strings items;
  for (const Json& item : items_of(value)) items.push_back(to_display_text(item));
  return join(items, ",");
}

Strings cells(const Json& object, std::initializer_list<std::string_view> keys) {
  Strings row;
  for (const std::string_view key : keys) row.push_back(cell(object, key));
  return row;
}

std::string id_cell(const Json& object, std::string_view key, bool verbose) {
  return text_at(object, key).substr(0, verbose ? std::string::npos : 8);
}

std::string time_cell(const Json& object, std::string_view key) {
  if (at(object, key).is_number()) return format_time(Instant(Duration(integer_at(object, key))));
  const std::optional<Instant> instant = parse_instant(text_at(object, key));
  return instant ? format_time(*instant) : "N/A";
}

std::string age_cell(const Json& object, std::string_view key, bool verbose) {
  if (verbose) return time_cell(object, key);
  const auto age = std::chrono::floor<std::chrono::seconds>(
      os::wall_time() - Instant(Duration(integer_at(object, key))));
  if (age >= 24h) return fmt::format("{}d{}h ago", age / 24h, age % 24h / 1h);
  if (age >= 1h) return fmt::format("{}h{}m ago", age / 1h, age % 1h / 1min);
  return format_duration(std::max(age, 0s)) + " ago";
}

std::string format_time(Instant instant) {
  return format_instant(std::chrono::floor<std::chrono::seconds>(instant));
}

}  // namespace drover::cli
