#include "io/net/http_client.h"

#include <gmock/gmock.h>
#include <sys/un.h>

#include <boost/asio/io_context.hpp>

#include "io/os/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* kOk = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

// A server on a Unix socket, whose every move the test makes.
class HttpClient : public ::testing::Test {
 protected:
  void SetUp() override {
    sockaddr_un address{.sun_family = AF_UNIX};
    path_.copy(address.sun_path, sizeof address.sun_path - 1);
    ASSERT_EQ(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    ASSERT_EQ(listen(listener_.get(), 8), 0);
  }
  void TearDown() override { unlink(path_.c_str()); }

  struct Sent {
    net::HttpClient::Ticket ticket;
    std::optional<Result<net::Response>> result;
  };
  std::shared_ptr<Sent> send(const char* method, net::HttpClient::Options options = {}) {
    auto sent = std::make_shared<Sent>();
    sent->ticket = client_.send(
        {method, "/path"}, std::move(options),
        [to = sent.get()](Result<net::Response> result) { to->result = std::move(result); });
    return sent;
  }

  void run_until(const std::function<bool()>& holds) {
    for (int turn = 0; turn < 10'000 && !holds(); ++turn) loop_.context().run_one_for(1ms);
  }
  Result<net::Response> result_of(const std::shared_ptr<Sent>& sent) {
    run_until([&] { return sent->result.has_value(); });
    return sent->result.value();
  }
  os::Fd accept_one() {
    os::Fd fd;
    run_until([&] {
      return fd || (fd = os::Fd(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK)));
    });
    return fd;
  }
  // Empty if the client has hung up.
  std::string hear(const os::Fd& fd) {
    std::array<char, 1024> room{};
    ssize_t count = -1;
    run_until([&] { return (count = ::read(fd.get(), room.data(), room.size())) >= 0; });
    return count < 0 ? "nothing" : std::string(room.data(), count);
  }
  static void say(const os::Fd& fd, std::string_view bytes) {
    ASSERT_TRUE(os::write_all(fd.get(), bytes));
  }
  // Returns a connection that has carried one request, and is kept.
  os::Fd warm_up() {
    const auto first = send("GET");
    os::Fd fd = accept_one();
    EXPECT_THAT(hear(fd), HasSubstr("Host: vault:8200\r\n"));
    say(fd, kOk);
    EXPECT_EQ(result_of(first).value().body, "ok");
    return fd;
  }

 private:
  std::string path_ = fmt::format("{}drover-{}.sock", ::testing::TempDir(), getpid());
  os::Fd listener_{socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0)};
  net::Loop loop_;
  net::HttpClient client_{loop_, {{"vault", 8200}, path_}};
};

TEST_F(HttpClient, ALongPollHoldsUpNoOtherRequestAndCanBeCalledOff) {
  const os::Fd kept = warm_up();
  auto poll = send("GET");
  EXPECT_THAT(hear(kept), HasSubstr("GET /path"));
  warm_up();
  EXPECT_FALSE(poll->result);
  poll.reset();
  EXPECT_EQ(hear(kept), "");
}

TEST_F(HttpClient, OnlyAReadIsSentAgainWhenAKeptConnectionCloses) {
  os::Fd kept = warm_up();
  const auto read = send("GET");
  hear(kept);
  kept = os::Fd();
  kept = accept_one();
  hear(kept);
  say(kept, kOk);
  EXPECT_TRUE(result_of(read));

  const auto write = send("PUT");
  hear(kept);
  kept = os::Fd();
  EXPECT_EQ(result_of(write).error().message, "the connection was closed");
}

TEST_F(HttpClient, AConnectionThatClosedWhileIdleIsNotUsed) {
  warm_up();
  const auto write = send("PUT");
  EXPECT_THAT(hear(accept_one()), HasSubstr("PUT /path"));
}

TEST_F(HttpClient, EachTimeLimitSaysWhichItWas) {
  EXPECT_EQ(result_of(send("GET", {{}, 1ms})).error().message, "no answer within 1ms");
  EXPECT_EQ(result_of(send("GET", {{}, 1h, 1ms})).error().message, "silent for 1ms");
}

TEST_F(HttpClient, AnAnnouncedLengthCostsNothing) {
  const auto check = send("GET", {{.longest_body = 2}});
  const os::Fd fd = accept_one();
  hear(fd);
  say(fd, "HTTP/1.1 200 OK\r\nContent-Length: 1000000000000000\r\n\r\nbegins");
  EXPECT_EQ(result_of(check).value().body, "be");
}

TEST_F(HttpClient, AStreamIsPassedOnAsItComesAndMustEndWell) {
  std::string body;
  const auto stream = send("GET", {{.sink = [&](std::string_view bytes) { body += bytes; }}});
  os::Fd fd = accept_one();
  hear(fd);
  say(fd,
      "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
      "chunked\r\n\r\n3\r\none\r\n");
  run_until([&] { return !body.empty(); });
  EXPECT_EQ(body, "one");
  EXPECT_FALSE(stream->result);
  fd = os::Fd();
  EXPECT_FALSE(result_of(stream));
}

}  // namespace
}  // namespace drover::testing
