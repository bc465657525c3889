#pragma once

#include <atomic>

#include "base/json.h"
#include "io/net/blocking_http.h"

namespace drover::client::docker {

// The Docker Engine API. Calls block, and any thread may make them. A 404 is kNotFound, and any
// other refusal kInvalid. kUnavailable says nothing of what was asked about.
class Engine {
 public:
  struct Call {
    std::string method;
    std::string path;
    Json body{};
    StringMap headers{};
    os::Patience patience{5s};
    net::BodySink sink{};
    int archive = -1;  // A file to send in place of `body`.
  };

  // As in "unix:///var/run/docker.sock" or "tcp://127.0.0.1:2375".
  explicit Engine(std::string endpoint);

  // The engine's address, in the form that os::dial() takes.
  [[nodiscard]] Result<std::string> address() const;

  // Agrees on an API version, and returns the engine's own version.
  Result<std::string> greet(const os::Patience& patience);
  // Whether the engine's default runtime converts CPU shares as curved_weight_of() does, as of the
  // last greet().
  [[nodiscard]] bool curves_cpu_weights() const { return curves_cpu_weights_; }
  [[nodiscard]] Result<Json> call(const Call& call) const;
  // Makes a call and returns its connection, which then carries a command's input and output.
  [[nodiscard]] Result<os::Fd> hijack(Call call) const;

 private:
  [[nodiscard]] Result<std::pair<os::Fd, net::Response>> send(const Call& call) const;

  std::string endpoint_;
  std::atomic<int> minor_version_ = 0;  // 0 until it is agreed.
  std::atomic<bool> curves_cpu_weights_ = false;
};

// The engine's message in an answer's body.
std::string complaint_in(std::string_view body);

}  // namespace drover::client::docker
