#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace drover::cli {

// Writes the bytes unchanged, and flushes the stream.
void write_raw(std::FILE* stream, std::string_view bytes);
// A task's output or file: exact on a pipe. On a terminal, only its colours are let through.
void write_log(std::FILE* stream, std::string_view bytes);
// Names, meta and events are users' text: control characters in them must not reach a terminal.
void write_text(std::FILE* stream, std::string_view text);

template <class... Args>
void print(fmt::format_string<Args...> format, Args&&... args) {
  write_text(stdout, fmt::format(format, std::forward<Args>(args)...));
}
template <class... Args>
void complain(fmt::format_string<Args...> format, Args&&... args) {
  write_text(stderr, fmt::format(format, std::forward<Args>(args)...));
}

// Each value is the style's ANSI code.
enum class Style : std::uint8_t { kPlain = 0, kBold = 1, kRed = 31, kGreen = 32, kYellow = 33 };

// Turns colour off. Otherwise colour is used on a terminal, unless NO_COLOR is set.
void use_no_colour();
bool has_colour(std::FILE* stream);
// Styles the text, and makes it safe for a terminal as write_text() would, so it can go to
// write_raw().
std::string styled(std::string_view text, Style style, bool in_colour);
void print_heading(std::string_view title);  // After an empty line.
void print_error(std::string_view message);

// Returns equivalent JSON, with \u escapes for the control characters that a terminal would act on.
std::string harmless_json(std::string_view json);
// Returns the exit code, so that a command can end with it. It is 0 unless a -t template fails.
int print_json(const Json& json);

}  // namespace drover::cli
