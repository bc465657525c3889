// examples.txt has a line "## COMMAND" for each, then pairs of a "# Purpose." and a command line.

#include <algorithm>

#include "embedded.h"
#include "programs/cli/command.h"

namespace drover::cli {

Commands with_examples(Commands commands) {
  auto command = commands.end();
  std::string purpose;
  for (const std::string& line : split(kCommandExamples, "\n")) {
    if (line.starts_with("## ")) {
      command = std::ranges::find(commands, std::string_view(line).substr(3), &Command::name);
    } else if (line.starts_with("# ")) {
      purpose = line.substr(2);
    } else if (!line.empty() && command != commands.end()) {
      command->examples.push_back({purpose, line});
    }
  }
  return commands;
}

}  // namespace drover::cli
