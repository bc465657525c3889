#pragma once

// A broken invariant aborts in every build. Bad input is never a CHECK: it gets an Error.

namespace drover {
[[noreturn]] void check_failed(const char* condition, const char* file, int line);
}  // namespace drover

#define CHECK(condition) \
  ((condition) ? void() : ::drover::check_failed(#condition, __FILE__, __LINE__))
#define UNREACHABLE() ::drover::check_failed("unreachable", __FILE__, __LINE__)
