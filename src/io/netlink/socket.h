#pragma once

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "base/result.h"

struct mnl_socket;
struct nlmsghdr;

namespace drover::netlink {

using Attributes = std::map<std::uint16_t, std::string_view>;  // By type.

Attributes attributes_in(std::string_view bytes);

// A number or a struct at the start of `bytes`. Zero if they are too few.
template <class T>
T read_as(std::string_view bytes) {
  T value{};
  if (bytes.size() >= sizeof value) bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// A request to the kernel: its family's header, and then attributes.
class Message {
 public:
  template <class Header>
  Message(int type, unsigned flags, const Header& header) : Message(type, flags) {
    append(&header, sizeof header);
  }

  // The bytes of a struct, with no attribute around them.
  void append(const void* bytes, std::size_t size);
  Message& put(int type, std::string_view bytes);
  Message& put_text(int type, const std::string& text);
  template <std::integral T>
  Message& put_number(int type, T number) {
    return put(type, {reinterpret_cast<const char*>(&number), sizeof number});
  }
  Message& nest(int type, const std::function<void()>& fill);

 private:
  friend class Socket;
  Message(int type, unsigned flags);
  [[nodiscard]] ::nlmsghdr* header() { return reinterpret_cast<::nlmsghdr*>(buffer_.data()); }

  std::vector<char> buffer_;
};

// It speaks of the network namespace in which it was opened. Calls block, briefly.
class Socket {
 public:
  // Gets what follows each answer's netlink header.
  using Reader = std::function<void(std::string_view)>;

  static Result<Socket> open(int protocol);
  // Something that is absent is kNotFound, and something that exists already is kConflict.
  Status ask(Message message, std::string_view what, const Reader& read = {});

 private:
  explicit Socket(::mnl_socket* socket);

  std::unique_ptr<::mnl_socket, int (*)(::mnl_socket*)> socket_;
  unsigned sequence_ = 0;
};

}  // namespace drover::netlink
