#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "base/time.h"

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

// There is colour only on a terminal, and only if neither this nor NO_COLOR forbids it.
void use_no_colour();
void print_heading(std::string_view title);  // After an empty line.
void print_error(std::string_view message);

// The same value, with \u escapes for what a terminal would obey.
std::string harmless_json(std::string_view json);
// Returns 0, so that a command can end with it.
int print_json(const Json& json);

using Rows = std::vector<Strings>;
// The first row is the heading. An empty cell reads "<none>".
void print_table(std::string_view title, const Rows& rows);
// Each row is a name and its value.
void print_fields(std::string_view title, const Rows& rows);

// Ways to show one member of an API object.
std::string cell(const Json& object, std::string_view key);
Strings cells(const Json& object, std::initializer_list<std::string_view> keys);
std::string id_cell(const Json& object, std::string_view key, bool verbose);
std::string time_cell(const Json& object, std::string_view key);  // From nanoseconds or RFC 3339.
std::string age_cell(const Json& object, std::string_view key, bool verbose);

std::string format_time(Instant instant);

}  // namespace drover::cli
