#pragma once

#include <fmt/core.h>

#include <boost/preprocessor/cat.hpp>
#include <cstdint>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace drover {

struct Error {
  enum class Code : std::uint8_t {
    kInvalid,      // The caller's mistake.
    kNotFound,     // The thing is known to be absent. A lookup that fails never gives this.
    kForbidden,    // Understood, and not allowed.
    kUnavailable,  // Not the caller's mistake. The same call may succeed later.
    kConflict,     // The target of the request has changed since the caller read it.
  };
  Code code;
  std::string message;
};

template <class T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;
using Failure = tl::unexpected<Error>;

template <class... Args>
Failure fail(Error::Code code, fmt::format_string<Args...> format, Args&&... args) {
  return Failure(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

template <class... Args>
Failure invalid(fmt::format_string<Args...> format, Args&&... args) {
  return fail(Error::Code::kInvalid, format, std::forward<Args>(args)...);
}

template <class... Args>
Failure not_found(fmt::format_string<Args...> format, Args&&... args) {
  return fail(Error::Code::kNotFound, format, std::forward<Args>(args)...);
}

template <class... Args>
Failure unavailable(fmt::format_string<Args...> format, Args&&... args) {
  return fail(Error::Code::kUnavailable, format, std::forward<Args>(args)...);
}

template <class T>
T unwrap(Result<T>&& result) {
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

}  // namespace drover

// Gives the value of a Result, or returns its error from the enclosing function.
#define TRY(...) TRY_AS(BOOST_PP_CAT(tried_, __COUNTER__), __VA_ARGS__)
#define TRY_AS(name, ...)                                             \
  __extension__({                                                     \
    auto name = (__VA_ARGS__);                                        \
    if (!(name)) return ::drover::Failure(std::move((name).error())); \
    ::drover::unwrap(std::move(name));                                \
  })
