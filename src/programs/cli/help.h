#pragma once

#include "programs/cli/command.h"

namespace drover::cli {

std::string usage_line(std::string_view called, const Command& command);
std::string flag_usage(const Flag& flag);  // As in "-node=NAME".
void print_help(std::string_view called, const Command& command);

// The words that may follow `family`, which is empty or as in "node pool ", with their summaries.
StringMap next_words(const Commands& commands, const std::string& family);
// For a command line that names no command, or only a family. Returns the exit code.
int list_commands(const Commands& commands, const Strings& words);

// manual.cpp. In roff.
std::string manual_preamble();
std::string manual_of(const Commands& commands);

// completion.cpp
constexpr std::string_view kCompleteWord = "__complete";
// Prints what the last word may become, one on each line.
int print_completions(const Commands& commands, Strings words);

}  // namespace drover::cli
