#include "lifecycle/commands.h"

int main(int argc, char** argv) {
  using namespace drover::lifecycle;
  drover::Strings words{"lifecycle"};
  words.insert(words.end(), argv + 1, argv + argc);
  return drover::cli::run_one_of({enroll_command(), serve_command(), status_command()}, words);
}
