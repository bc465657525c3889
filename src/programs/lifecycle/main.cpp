#include "programs/cli/help.h"
#include "programs/cli/output.h"
#include "programs/lifecycle/commands.h"

int main(int argc, char** argv) {
  using namespace drover;
  const cli::Commands commands = cli::with_examples(
      {lifecycle::enroll_command(), lifecycle::serve_command(), lifecycle::status_command()});
  Strings words(argv + 1, argv + argc);
  const std::string first = words.empty() ? "" : words[0];
  if (first == cli::kCompleteWord)
    return cli::print_completions(commands, {words.begin() + 1, words.end()});
  if (first == "man") {
    cli::write_raw(stdout, cli::manual_of(commands));
    return 0;
  }
  // It was run directly, not by `drover`.
  if (first != "lifecycle") words.insert(words.begin(), "lifecycle");
  return cli::run_one_of(commands, words);
}
