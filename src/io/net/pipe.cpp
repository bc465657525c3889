#include "io/net/pipe.h"

#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/write.hpp>

namespace drover::net {

namespace asio = boost::asio;
using boost::system::error_code;

struct Pipe::Impl {
  Impl(Loop& loop, os::Fd fd) : descriptor(loop.context(), fd.release()) {}
  asio::posix::stream_descriptor descriptor;
  std::string incoming;
  std::string outgoing;
};

Pipe::Pipe(Loop& loop, os::Fd fd) : impl_(std::make_shared<Impl>(loop, std::move(fd))) {}

Pipe::~Pipe() { impl_->descriptor.close(); }

void Pipe::read(std::function<void(std::string_view)> then) {
  impl_->incoming.resize(65536);
  impl_->descriptor.async_read_some(
      asio::buffer(impl_->incoming),
      [impl = impl_, then = std::move(then)](error_code, std::size_t count) {
        if (impl->descriptor.is_open()) then({impl->incoming.data(), count});
      });
}

void Pipe::write(std::string bytes, std::function<void(bool)> then) {
  impl_->outgoing = std::move(bytes);
  asio::async_write(impl_->descriptor, asio::buffer(impl_->outgoing),
                    [impl = impl_, then = std::move(then)](error_code error, std::size_t) {
                      if (impl->descriptor.is_open()) then(!error);
                    });
}

void Pipe::end_writing() { shutdown(impl_->descriptor.native_handle(), SHUT_WR); }

}  // namespace drover::net
