#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace drover::cli {

// Exactly these bytes, at once.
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

// Each is its ANSI code.
enum class Style : std::uint8_t { kPlain = 0, kBold = 1, kRed = 31, kGreen = 32, kYellow = 33 };

// There is colour only on a terminal, and only if neither this nor NO_COLOR forbids it.
void use_no_colour();
bool has_colour(std::FILE* stream);
// Harmless, as write_text() would make it, and so fit for write_raw().
std::string styled(std::string_view text, Style style, bool in_colour);
void print_heading(std::string_view title);  // After an empty line.
void print_error(std::string_view message);

// The same value, with \u escapes for what a terminal would obey.
std::string harmless_json(std::string_view json);
// Returns 0, so that a command can end with it.
int print_json(const Json& json);

}  // namespace drover::cli
