#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/unicode.h"
#include "os/log.h"
#include "os/system.h"

namespace drover::cli {
namespace {

// Each is its ANSI code.
enum class Style : std::uint8_t { kPlain = 0, kBold = 1, kRed = 31, kGreen = 32, kYellow = 33 };

bool has_colour(std::FILE* stream) {
  return isatty(fileno(stream)) == 1 && os::variable("TERM") != "dumb" &&
         os::variable("NO_COLOR").empty() && os::variable("NOMAD_CLI_NO_COLOR").empty();
}

// Besides controls, the marks that reorder text: with those, a name could pass for another.
bool is_harmful(char32_t c) {
  return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c < 0xa0) ||
         (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

std::string harmless(std::string_view text) {
  std::u32string shown = decode_utf8(text);
  std::ranges::replace_if(shown, is_harmful, kReplacementCharacter);
  return encode_utf8(shown);
}

std::string styled(std::string_view text, Style style, bool in_colour) {
  if (style == Style::kPlain || !in_colour) return harmless(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), harmless(text));
}

Style style_of(const std::string& label, const std::string& value) {
  static const std::map<std::string, Style, std::less<>> kByWord = [] {
    std::map<std::string, Style, std::less<>> all;
    for (const auto& [style, words] :
         {std::pair(Style::kGreen,
                    "running ready alive successful succeeded success completed normal"),
          {Style::kYellow,
           "pending starting stopping blocked paused suspended draining unknown partialdisruption"},
          {Style::kRed, "failed failure lost down fulldisruption"}}) {
      for (const std::string& word : split(words, " ")) all[word] = style;
    }
    return all;
  }();
  const bool is_status =
      label.ends_with("Status") || label.ends_with("State") || label == "Outcome";
  const Style* style =
      is_status ? lookup(kByWord, ascii_lower(value.substr(0, value.find(' ')))) : nullptr;
  return style == nullptr ? Style::kPlain : *style;
}

void print_columns(std::string_view title, Rows rows, bool has_heading) {
  std::vector<std::size_t> widths;
  for (Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] =
          row[i].empty() ? "<none>" : replace_all(replace_all(row[i], "\n", "\\n"), "\t", "\\t");
      widths[i] = std::max(widths[i], decode_utf8(row[i]).size());
    }
  }
  if (!title.empty()) print_heading(title);
  const bool in_colour = has_colour(stdout);
  std::string text;
  for (const Strings& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string& label = has_heading && i < rows[0].size() ? rows[0][i] : row[0];
      text += styled(row[i], style_of(label, row[i]), in_colour);
      if (i + 1 < row.size())
        text.append(widths[i] - decode_utf8(row[i]).size(), ' ').append(has_heading ? "  " : " = ");
    }
    text += '\n';
  }
  write_raw(stdout, text);
}

}  // namespace

void write_raw(std::FILE* stream, std::string_view bytes) {
  std::fwrite(bytes.data(), 1, bytes.size(), stream);
  std::fflush(stream);
}

void write_text(std::FILE* stream, std::string_view text) { write_raw(stream, harmless(text)); }

void write_log(std::FILE* stream, std::string_view bytes) {
  if (isatty(fileno(stream)) == 0) {
    write_raw(stream, bytes);
    return;
  }
  const Strings parts = split(replace_all(bytes, "\r\n", "\n"), "\x1b[");
  const bool in_colour = parts.size() > 1 && has_colour(stream);
  std::string text = harmless(parts[0]);
  for (const std::string& part : std::span(parts).subspan(1)) {
    const std::size_t end = part.find_first_not_of("0123456789;");
    const bool is_colour = end != std::string::npos && part[end] == 'm';
    if (is_colour && in_colour) text += "\x1b[" + part.substr(0, end + 1);
    text += harmless(is_colour ? part.substr(end + 1) : "\x1b[" + part);
  }
  write_raw(stream, in_colour ? replace_all(text, "\n", "\x1b[0m\n") + "\x1b[0m" : text);
}

std::string harmless_json(std::string_view json) {
  std::u32string shown;
  for (const char32_t c : decode_utf8(json))
    shown += is_harmful(c) ? decode_utf8(fmt::format("\\u{:04x}", static_cast<unsigned>(c)))
                           : std::u32string(1, c);
  return encode_utf8(shown);
}

void use_no_colour() { setenv("NO_COLOR", "1", 1); }

void print_heading(std::string_view title) {
  write_raw(stdout, "\n" + styled(title, Style::kBold, has_colour(stdout)) + "\n");
}

// A diagnostic about a file has its own "error:", after the place.
void print_error(std::string_view message) {
  if (log::is_json()) {
    log::write(log::Level::kError, message);
    return;
  }
  if (!contains(message, ": error: "))
    write_raw(stderr, styled("Error:", Style::kRed, has_colour(stderr)) + " ");
  complain("{}\n", message);
}

int print_json(const Json& json) {
  write_raw(stdout, harmless_json(to_indented_text(json)) + "\n");
  return 0;
}

void print_table(std::string_view title, const Rows& rows) { print_columns(title, rows, true); }
void print_fields(std::string_view title, const Rows& rows) { print_columns(title, rows, false); }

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
