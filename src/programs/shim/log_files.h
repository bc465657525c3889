#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/os/fd.h"

namespace drover::shim {

// One output stream's files: PREFIX0, PREFIX1... of which only the newest few are kept. What
// cannot be written is dropped, so that a full disk neither blocks the task nor grows the shim.
class LogFiles {
 public:
  // Goes on from the files that earlier runs left.
  LogFiles(std::string prefix, std::int64_t file_size, std::int64_t files);

  void append(std::string_view bytes);

 private:
  bool open_current();
  [[nodiscard]] std::string_view part_that_fits(std::string_view bytes) const;

  std::string prefix_;
  std::int64_t file_size_;
  std::int64_t files_;
  std::int64_t index_ = 0;
  std::int64_t written_ = 0;
  bool is_in_line_ = false;
  os::Fd file_;
};

}  // namespace drover::shim
