#include "io/net/grpc_health.h"

#include <nghttp2/nghttp2.h>
#include <poll.h>

#include <array>

#include "io/net/blocking_http.h"
#include "io/os/system.h"

namespace drover::net {

namespace {

constexpr std::size_t kMessageHead = 5;  // A flag for compression, and a length.
constexpr std::size_t kLongestReply = 4096;

// A HealthCheckRequest, whose one field is the service's name.
std::string request_for(const std::string& service) {
  std::string message = "\x0a";
  for (std::size_t left = service.size(); left > 0; left >>= 7U)
    message += static_cast<char>((left & 0x7fU) | (left > 0x7f ? 0x80U : 0));
  message = service.empty() ? "" : message + service;
  std::string framed(1, '\0');
  for (const unsigned shift : {24U, 16U, 8U, 0U})
    framed += static_cast<char>(message.size() >> shift);
  return framed + message;
}

// One call on an HTTP/2 connection of its own.
class HealthCall {
 public:
  HealthCall(const Origin& origin, const std::string& service) : unsent_(request_for(service)) {
    nghttp2_session_callbacks* callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    nghttp2_session_client_new(&session_, callbacks, this);
    nghttp2_session_callbacks_del(callbacks);

    std::vector<std::pair<std::string, std::string>> headers{
        {":method", "POST"},
        {":scheme", origin.tls ? "https" : "http"},
        {":authority", origin.tls_name.empty() ? origin.endpoint.text() : origin.tls_name},
        {":path", "/grpc.health.v1.Health/Check"},
        {"content-type", "application/grpc"},
        {"te", "trailers"},
        {"user-agent", "Drover"}};
    std::vector<nghttp2_nv> fields;
    fields.reserve(headers.size());
    for (auto& [name, value] : headers)
      fields.push_back({reinterpret_cast<std::uint8_t*>(name.data()),
                        reinterpret_cast<std::uint8_t*>(value.data()), name.size(), value.size(),
                        NGHTTP2_NV_FLAG_NONE});
    const nghttp2_data_provider body{.read_callback = give_request};
    nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, nullptr, 0);
    nghttp2_submit_request(session_, nullptr, fields.data(), fields.size(), &body, nullptr);
  }
  HealthCall(const HealthCall&) = delete;
  HealthCall& operator=(const HealthCall&) = delete;
  ~HealthCall() { nghttp2_session_del(session_); }

  // Does what it can without blocking. Returns the poll() event to await, or 0 at the end.
  Result<std::int16_t> advance(Wire& wire) {
    const std::uint8_t* bytes = nullptr;
    for (ssize_t count = 0; (count = nghttp2_session_mem_send(session_, &bytes)) > 0;)
      outgoing_.append(reinterpret_cast<const char*>(bytes), count);
    while (!outgoing_.empty()) {
      const Wire::Progress progress = TRY(wire.write(outgoing_));
      if (progress.awaits != 0) return progress.awaits;
      outgoing_.erase(0, progress.count);
    }
    std::array<char, 16384> room{};
    const Wire::Progress progress = TRY(wire.read(room));
    if (progress.awaits != 0) return progress.awaits;
    if (progress.count == 0) return unavailable("the connection was closed");
    if (nghttp2_session_mem_recv(session_, reinterpret_cast<const std::uint8_t*>(room.data()),
                                 progress.count) < 0 ||
        (!is_over_ && nghttp2_session_want_read(session_) == 0))
      return unavailable("it does not speak HTTP/2");
    return is_over_ ? 0 : POLLOUT;
  }

  [[nodiscard]] Status verdict() const {
    constexpr std::array kStatuses{"UNKNOWN", "SERVING", "NOT_SERVING", "SERVICE_UNKNOWN"};
    if (grpc_status_.empty()) return unavailable("it gave no gRPC answer");
    if (grpc_status_ != "0")
      return unavailable("gRPC status {}: {}", grpc_status_, percent_decode(grpc_message_));
    const std::size_t status = reply_.size() >= kMessageHead + 2 && reply_[kMessageHead] == '\x08'
                                   ? static_cast<std::uint8_t>(reply_[kMessageHead + 1])
                                   : 0;
    if (status == 1) return {};
    return unavailable("its status is {}", kStatuses.at(status < kStatuses.size() ? status : 0));
  }

 private:
  static HealthCall& own(void* call) { return *static_cast<HealthCall*>(call); }
  static std::string text_of(const std::uint8_t* bytes, std::size_t size) {
    return {reinterpret_cast<const char*>(bytes), std::min(size, kLongestReply)};
  }

  static ssize_t give_request(nghttp2_session*, std::int32_t, std::uint8_t* room, std::size_t size,
                              std::uint32_t* flags, nghttp2_data_source*, void* call) {
    std::string& unsent = own(call).unsent_;
    const std::size_t count = unsent.copy(reinterpret_cast<char*>(room), size);
    if (unsent.erase(0, count).empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return static_cast<ssize_t>(count);
  }
  static int on_header(nghttp2_session*, const nghttp2_frame*, const std::uint8_t* name,
                       std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                       std::uint8_t, void* call) {
    if (text_of(name, name_size) == "grpc-status")
      own(call).grpc_status_ = text_of(value, value_size);
    if (text_of(name, name_size) == "grpc-message")
      own(call).grpc_message_ = text_of(value, value_size);
    return 0;
  }
  static int on_data(nghttp2_session*, std::uint8_t, std::int32_t, const std::uint8_t* bytes,
                     std::size_t size, void* call) {
    if (own(call).reply_.size() < kLongestReply) own(call).reply_ += text_of(bytes, size);
    return 0;
  }
  static int on_close(nghttp2_session*, std::int32_t, std::uint32_t, void* call) {
    own(call).is_over_ = true;
    return 0;
  }

  nghttp2_session* session_ = nullptr;
  std::string unsent_;  // Of the request's message.
  std::string outgoing_;
  std::string reply_;
  std::string grpc_status_;
  std::string grpc_message_;
  bool is_over_ = false;
};

}  // namespace

Status ask_grpc_health(const Origin& origin, const std::string& service, Duration limit,
                       const os::Flag& called_off) {
  const Duration deadline = os::time_since_boot() + limit;
  Wire wire = TRY(connect_to(origin, {limit, &called_off}));
  HealthCall call(origin, service);
  while (const std::int16_t event = TRY(call.advance(wire))) {
    const Duration left = deadline - os::time_since_boot();
    if (left <= 0s) return unavailable("it timed out after {}", format_duration(limit));
    TRY(os::Patience{left, &called_off}.await(wire.fd(), event));
  }
  return call.verdict();
}

}  // namespace drover::net
