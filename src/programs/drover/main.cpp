#include "programs/cli/command.h"

int main(int argc, char** argv) { return drover::cli::run({argv + 1, argv + argc}); }
