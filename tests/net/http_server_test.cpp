#include "io/net/http_server.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

namespace drover::testing {
namespace {

using namespace std::string_view_literals;

// A relay watches for a hangup from the start, but reads only once the far end has asked it to.
TEST(HttpServer, AWebSocketKeepsWhatIsSentBeforeItsFirstRead) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
  const os::Fd user(ends[1]);
  const auto say = [&](std::string_view bytes) {
    EXPECT_EQ(write(user.get(), bytes.data(), bytes.size()), std::ssize(bytes));
  };
  net::Loop loop;
  std::shared_ptr<net::Exchange> exchange;
  std::string heard;
  const auto listen = [&] {
    exchange->read([&](std::string message) {
      heard = std::move(message);
      loop.stop();
    });
  };

  net::serve_http(loop, {.socket = net::Socket(loop, net::Wire(os::Fd(ends[0])))},
                  std::make_shared<net::HttpService>(),
                  [&](const net::Request&, std::shared_ptr<net::Exchange> asked) {
                    exchange = std::move(asked);
                    exchange->on_hangup([&] { loop.stop(); });
                    exchange->begin({.status = 101}, [&] {
                      say("\x81\x85\0\0\0\0early"sv);  // One text frame, with a mask of zeros.
                      shutdown(user.get(), SHUT_WR);
                      loop.after(1ms, listen);  // So the loop looks at the socket first.
                    });
                  });
  say("GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n");
  loop.run();

  EXPECT_EQ(heard, "early");
}

}  // namespace
}  // namespace drover::testing
