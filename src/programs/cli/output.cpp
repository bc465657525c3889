#include "programs/cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/unicode.h"
#include "io/os/log.h"
#include "io/os/system.h"
#include "programs/cli/output_template.h"

namespace drover::cli {
namespace {

// True for control characters, and for bidirectional marks, which could make one name look like
// another.
bool is_harmful(char32_t c) {
  return (c < ' ' && c != '\n' && c != '\t') || (c >= 0x7f && c < 0xa0) ||
         (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

std::string harmless(std::string_view text) {
  std::u32string shown = decode_utf8(text);
  std::ranges::replace_if(shown, is_harmful, kReplacementCharacter);
  return encode_utf8(shown);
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

bool has_colour(std::FILE* stream) {
  return isatty(fileno(stream)) == 1 && os::variable("TERM") != "dumb" &&
         os::variable("NO_COLOR").empty() && os::variable("NOMAD_CLI_NO_COLOR").empty();
}

std::string styled(std::string_view text, Style style, bool in_colour) {
  if (style == Style::kPlain || !in_colour) return harmless(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), harmless(text));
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
  if (const std::optional<Result<std::string>> text = through_output_template(json)) {
    if (*text) write_log(stdout, **text + "\n");
    if (!*text) print_error("the template: " + text->error().message);
    return *text ? 0 : 1;
  }
  write_raw(stdout, harmless_json(to_indented_text(json)) + "\n");
  return 0;
}

}  // namespace drover::cli
