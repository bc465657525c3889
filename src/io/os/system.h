#pragma once

#include <cstdint>

#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::os {

Instant wall_time();
// Includes time spent suspended. Every process on the machine reads the same value.
Duration time_since_boot();
Result<std::string> boot_id();
std::uint64_t random_seed();
// Returns bytes that are fit for a key. Requires: `count` is at most 256.
std::string random_bytes(std::size_t count);
StringMap environment();
// `fallback` if it is unset or empty.
std::string variable(const std::string& name, std::string_view fallback = "");
// Lets this process open as many files as it may. Returns the limit that it was started with.
std::uint64_t raise_open_file_limit();

// The value on the first line of a /proc file that begins with `key`, as in "MemTotal:  123 kB".
std::string proc_field(const std::string& file, std::string_view key);

}  // namespace drover::os
