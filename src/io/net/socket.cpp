#include "io/net/socket.h"

#include <poll.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

namespace drover::net {

using Descriptor = boost::asio::posix::stream_descriptor;

struct Socket::Impl : std::enable_shared_from_this<Impl> {
  Impl(Loop& its_loop, Wire its_wire, std::shared_ptr<void> its_ticket)
      : loop(its_loop),
        wire(std::move(its_wire)),
        descriptor(loop.context(), wire.fd()),
        ticket(std::move(its_ticket)) {}

  // Calls `then` once `event` occurs or, if `event` is 0, on the loop's next turn.
  void after(std::int16_t event, Callback then) {
    auto go_on = [self = shared_from_this(), then = std::move(then)](auto&&...) {
      if (!self->is_gone) then();
    };
    if (event == 0 || !descriptor.is_open()) {
      loop.post(std::move(go_on));
    } else {
      descriptor.async_wait(event == POLLIN ? Descriptor::wait_read : Descriptor::wait_write,
                            std::move(go_on));
    }
  }

  [[nodiscard]] Status check_open() const {
    return descriptor.is_open() ? Status() : unavailable("the connection was given up");
  }

  void shake_hands(const Done& then) {
    const auto progress = check_open().and_then([&] { return wire.shake_hands(); });
    if (progress && progress->awaits != 0) {
      after(progress->awaits, [this, then] { shake_hands(then); });
    } else {
      then(progress.map([](Wire::Progress) {}));
    }
  }

  void read(std::int16_t event, OnBytes then, std::size_t most) {
    after(event, [this, turn = ++reads, then = std::move(then), most] {
      if (turn != reads) return;
      static thread_local std::array<char, 65536> room;
      const auto progress = check_open().and_then(
          [&] { return wire.read(std::span(room).first(std::min(most, room.size()))); });
      if (progress && progress->awaits != 0) {
        read(progress->awaits, then, most);
      } else {
        then(progress.map(
            [](Wire::Progress got) { return std::string_view(room.data(), got.count); }));
      }
    });
  }

  void write(Done then) {
    Result<Wire::Progress> progress = check_open().map([] { return Wire::Progress{}; });
    while (progress && progress->awaits == 0 && written < outgoing.size()) {
      progress = wire.write(std::string_view(outgoing).substr(written));
      if (progress) written += progress->count;
    }
    if (progress && progress->awaits != 0) {
      watch_for_stall();
      after(progress->awaits, [this, then = std::move(then)] { write(then); });
      return;
    }
    stall.reset();
    outgoing = std::string();
    outgoing.shrink_to_fit();
    after(0,
          [then = std::move(then), status = progress.map([](Wire::Progress) {})] { then(status); });
  }

  void watch_for_stall() {
    if (stall_limit) stall.emplace(loop).after(*stall_limit, [this] { close(); });
  }

  void close() {
    if (!descriptor.is_open()) return;
    descriptor.release();
    wire = Wire(os::Fd());
    ticket.reset();
  }

  Loop& loop;
  Wire wire;
  Descriptor descriptor;  // Only waits: the wire owns the socket.
  std::shared_ptr<void> ticket;
  std::uint64_t reads = 0;
  std::string outgoing;
  std::size_t written = 0;
  std::optional<Duration> stall_limit;
  std::optional<Timer> stall;
  bool is_gone = false;
};

Socket::Socket(Loop& loop, Wire wire, std::shared_ptr<void> ticket)
    : impl_(std::make_shared<Impl>(loop, std::move(wire), std::move(ticket))) {}

Socket::~Socket() {
  if (impl_ == nullptr) return;
  impl_->is_gone = true;
  impl_->close();
}

const Wire& Socket::wire() const { return impl_->wire; }

void Socket::shake_hands(Done then) {
  impl_->after(0, [impl = impl_.get(), then = std::move(then)] { impl->shake_hands(then); });
}

void Socket::read(OnBytes then, std::size_t most) {
  impl_->read(impl_->wire.has_pending() ? 0 : POLLIN, std::move(then), most);
}

void Socket::cancel_read() { ++impl_->reads; }

void Socket::write(std::string bytes, Done then) {
  impl_->outgoing = std::move(bytes);
  impl_->written = 0;
  impl_->write(std::move(then));
}

void Socket::limit_stalls(Duration limit) {
  impl_->stall_limit = limit;
  if (!impl_->outgoing.empty()) impl_->watch_for_stall();
}

void Socket::end_writing() { impl_->wire.end_writing(); }
void Socket::close() { impl_->close(); }

}  // namespace drover::net
