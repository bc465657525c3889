#include "programs/shim/engine_call.h"

#include <sys/socket.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>

#include "io/os/dial.h"
#include "programs/shim/workload.h"

namespace drover::shim {

EngineCall::EngineCall(const std::string& engine, const std::string& method_and_path)
    : socket_(os::dial(engine)) {
  const std::string request =
      method_and_path + " HTTP/1.0\r\nHost: docker\r\nContent-Length: 0\r\n\r\n";
  if (socket_ && send(fd(), request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request))
    socket_.close();
}

std::string_view EngineCall::read_some() {
  if (!socket_) return {};
  const std::span<char> buffer = read_buffer();
  const ssize_t count = read(fd(), buffer.data(), buffer.size());
  if (count == 0 || (count < 0 && errno != EAGAIN)) socket_.close();
  if (count <= 0) return {};
  const std::string_view bytes(buffer.data(), count);
  if (status_ != 0) return bytes;
  const std::size_t known = head_.size();
  const std::size_t end = head_.append(bytes).find("\r\n\r\n");
  if (end == std::string::npos) return {};
  const auto code = std::strtol(head_.c_str() + head_.find(' ') + 1, nullptr, 10);
  status_ = code > 0 ? static_cast<int>(code) : -1;
  head_ = std::string();
  return bytes.substr(end + 4 - known);
}

bool EngineCall::collect() {
  body_ += read_some();
  return !is_open();
}

// Inside a string a quote is escaped, so a user's text cannot pass for a key.
std::string_view EngineCall::value_of(std::string_view key, std::string_view within) const {
  const auto label = [](std::string_view name) { return '"' + std::string(name) + "\":"; };
  const std::size_t at = body_.find(label(key), within.empty() ? 0 : body_.find(label(within)));
  if (at == std::string::npos) return {};
  const std::size_t value = body_.find_first_not_of(' ', at + label(key).size());
  return std::string_view(body_).substr(std::min(value, body_.size()));
}

std::optional<int> EngineCall::number_of(std::string_view key, std::string_view within) const {
  const std::string_view text = value_of(key, within);
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  // A number at the very end may have been cut short.
  return error == std::errc() && end != text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace drover::shim
