#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace drover::shim {

// A container's output, as the Docker engine sends it. With no terminal, each piece follows eight
// bytes: its stream, three zeros, and its length, big-endian.
class EngineStream {
 public:
  explicit EngineStream(bool has_terminal) : has_terminal_(has_terminal) {}

  // Calls `take(is_error_stream, piece)` for all that these bytes add.
  void feed(std::string_view bytes, auto take) {
    if (has_terminal_ && !bytes.empty()) take(false, bytes);
    while (!has_terminal_ && !bytes.empty()) {
      const std::string_view part = bytes.substr(0, left_ > 0 ? left_ : kHeadSize - head_.size());
      bytes.remove_prefix(part.size());
      if (left_ > 0) {
        left_ -= part.size();
        take(is_error_stream_, part);
      } else if (head_.append(part).size() == kHeadSize) {
        is_error_stream_ = head_[0] > 1;
        for (const char byte : head_.substr(4))
          left_ = (left_ << 8U) | static_cast<std::uint8_t>(byte);
        head_.clear();
      }
    }
  }

 private:
  static constexpr std::size_t kHeadSize = 8;

  bool has_terminal_;
  bool is_error_stream_ = false;
  std::string head_;
  std::size_t left_ = 0;
};

}  // namespace drover::shim
