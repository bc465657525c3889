#pragma once

#include <sys/types.h>

#include "base/text.h"
#include "io/os/files.h"
#include "io/os/flag.h"

namespace drover::os {

struct Program {
  Strings arguments;     // The first is looked for along PATH.
  std::vector<int> fds;  // Its descriptors, from 0 up. -1 stands for /dev/null.
  bool inherits_environment = true;
  bool has_own_session = true;  // With its own session, the program also starts in "/".
  StringMap variables{};        // These override inherited variables.
};
Result<pid_t> spawn(const Program& program);
// Replaces this process with the program. Returns only on failure.
Failure replace_process(Strings arguments);
// The folder that holds this executable and Drover's other programs.
Path program_folder();

struct Ends {
  Fd reader;
  Fd writer;
};
Result<Ends> make_pipe();
Result<Ends> make_socket_pair();  // Both ends can read and write.
// A file in memory, to be read from its start.
Result<Fd> file_holding(std::string_view bytes);
// Reads to the end of the file, up to 1 MiB.
Result<std::string> read_patiently(int fd, const Patience& patience);

// Runs the program, and returns its output. The program is killed once its output has ended.
Result<std::string> output_of(Program program, const Patience& patience);

// Reaps every child that has ended. A process that calls this learns exit codes only through run().
void reap_children();

struct Finished {
  bool has_succeeded = false;
  std::string output;
  std::string errors;
};
// Runs the program to its end, in a session of its own, which is killed if patience runs out. It
// gets `program.fds` from descriptor 3 up.
Result<Finished> run(Program program, std::string_view input, const Patience& patience);

}  // namespace drover::os
