#pragma once

#include <cstdint>

#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::os {

Instant wall_time();
// Counts suspension too. Every process on the machine reads the same value.
Duration time_since_boot();
Result<std::string> boot_id();
std::uint64_t random_seed();
std::string random_bytes(std::size_t count);  // Fit for a key. Up to 256.
StringMap environment();
// `fallback` if it is unset or empty.
std::string variable(const std::string& name, std::string_view fallback = "");
// Lets this process open as many files as it may. Returns the limit that it was started with.
std::uint64_t raise_open_file_limit();

// The value on the first line of a /proc file that begins with `key`, as in "MemTotal:  123 kB".
std::string proc_field(const std::string& file, std::string_view key);

}  // namespace drover::os
