#include "io/netlink/socket.h"

#include <libmnl/libmnl.h>

#include <system_error>

#include "base/check.h"
#include "io/os/files.h"

namespace drover::netlink {

namespace {

constexpr std::size_t kRequestSize = 1024;
constexpr std::size_t kAnswerSize = 32U << 10U;

int take_answer(const nlmsghdr* answer, void* reader) {
  if (const auto& read = *static_cast<const Socket::Reader*>(reader))
    read({static_cast<const char*>(mnl_nlmsg_get_payload(answer)),
          mnl_nlmsg_get_payload_len(answer)});
  return MNL_CB_OK;
}

}  // namespace

Attributes attributes_in(std::string_view bytes) {
  Attributes all;
  mnl_attr_parse_payload(
      bytes.data(), bytes.size(),
      [](const nlattr* attribute, void* found) {
        (*static_cast<Attributes*>(found))[mnl_attr_get_type(attribute)] = {
            static_cast<const char*>(mnl_attr_get_payload(attribute)),
            mnl_attr_get_payload_len(attribute)};
        return MNL_CB_OK;
      },
      &all);
  return all;
}

Message::Message(int type, unsigned flags) : buffer_(kRequestSize) {
  mnl_nlmsg_put_header(buffer_.data());
  header()->nlmsg_type = type;
  header()->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
}

void Message::append(const void* bytes, std::size_t size) {
  std::memcpy(mnl_nlmsg_put_extra_header(header(), size), bytes, size);
}

Message& Message::put(int type, std::string_view bytes) {
  CHECK(mnl_attr_put_check(header(), buffer_.size(), type, bytes.size(), bytes.data()));
  return *this;
}

Message& Message::put_text(int type, const std::string& text) {
  return put(type, {text.c_str(), text.size() + 1});
}

Message& Message::nest(int type, const std::function<void()>& fill) {
  nlattr* start = mnl_attr_nest_start(header(), type);
  fill();
  mnl_attr_nest_end(header(), start);
  return *this;
}

Socket::Socket(mnl_socket* socket) : socket_(socket, mnl_socket_close) {}

Result<Socket> Socket::open(int protocol) {
  Socket opened(mnl_socket_open2(protocol, SOCK_CLOEXEC));
  if (opened.socket_ == nullptr ||
      mnl_socket_bind(opened.socket_.get(), 0, MNL_SOCKET_AUTOPID) != 0)
    return os::system_error("netlink");
  return opened;
}

Status Socket::ask(Message message, std::string_view what, const Reader& read) {
  message.header()->nlmsg_seq = ++sequence_;
  std::vector<char> answer(kAnswerSize);
  int state = mnl_socket_sendto(socket_.get(), message.header(), message.header()->nlmsg_len) < 0
                  ? MNL_CB_ERROR
                  : MNL_CB_OK;
  while (state == MNL_CB_OK) {
    const ssize_t size = mnl_socket_recvfrom(socket_.get(), answer.data(), answer.size());
    if (size < 0 && errno == EINTR) continue;
    state = size < 0 ? MNL_CB_ERROR
                     : mnl_cb_run(answer.data(), size, sequence_, 0, take_answer,
                                  const_cast<Reader*>(&read));
  }
  if (state == MNL_CB_STOP) return {};
  const int error = errno;
  const bool is_absent = error == ENODEV || error == ENOENT || error == ESRCH;
  const Error::Code code = error == EEXIST ? Error::Code::kConflict : Error::Code::kUnavailable;
  return fail(is_absent ? Error::Code::kNotFound : code, "cannot {}: {}", what,
              std::generic_category().message(error));
}

}  // namespace drover::netlink
