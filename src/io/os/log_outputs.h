// Where an agent can log, besides standard error.
#pragma once

#include "io/os/files.h"
#include "io/os/log.h"

namespace drover::log {

struct FileSettings {
  os::Path path;
  bool as_json = false;
  std::int64_t rotate_bytes = 0;  // A limit of 0 is none.
  Duration rotate_duration{};
  int rotate_max_files = 0;
};

// Appends to the file, and makes its folder if need be.
Result<Output> file_output(FileSettings settings);

// From a name such as "LOCAL0", in any case.
Result<int> syslog_facility(std::string_view name);
// Fails if no system logger listens now.
Result<Output> syslog_output(int facility, bool as_json);

}  // namespace drover::log
