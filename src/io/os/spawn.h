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
  bool has_own_session = true;  // Then it also starts in "/".
  StringMap variables{};        // These win over what it inherits.
};
Result<pid_t> spawn(const Program& program);
// Becomes that program, and so returns only if it cannot.
Failure replace_process(Strings arguments);
// Where this program is, and Drover's others with it.
Path program_folder();

struct Ends {
  Fd reader;
  Fd writer;
};
Result<Ends> make_pipe();
Result<Ends> make_socket_pair();  // Both ends can do both.
// A file in memory, to be read from its start.
Result<Fd> file_holding(std::string_view bytes);
// Up to the end, or to 1 MiB.
Result<std::string> read_patiently(int fd, const Patience& patience);

// Runs the program, and gives what it prints. It is killed once that has ended.
Result<std::string> output_of(Program program, const Patience& patience);

}  // namespace drover::os
