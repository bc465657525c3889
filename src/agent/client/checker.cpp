#include "agent/client/checker.h"

#include <algorithm>

#include "io/os/system.h"

namespace drover::client {
namespace {

using enum node::CheckStatus;

// Long enough for most programs to listen, so that few wait a whole interval to be healthy.
constexpr Duration kFirstTry = 250ms;
// Waking up costs as much as a try, so those that are due close together are made at once.
constexpr Duration kGrid = 100ms;

// What is already encoded stays as it is.
std::string target_of(const std::string& path) {
  std::string target = path.starts_with('/') ? "" : "/";
  for (const char c : std::string_view(path).substr(0, path.find('#')))
    target += c > ' ' && c < '\x7f' ? std::string(1, c) : net::percent_encode({&c, 1});
  return target;
}

std::string request_for(const model::Check& check, const net::Endpoint& peer) {
  std::string text = fmt::format("{} {} HTTP/1.1\r\n", check.method.empty() ? "GET" : check.method,
                                 target_of(check.path));
  StringMap usual{{"host", peer.text()}, {"user-agent", "Drover"}, {"accept", "*/*"}};
  for (const auto& [name, values] : check.header) {
    usual.erase(ascii_lower(name));
    for (std::string value : values) {
      std::erase_if(value, [](char c) { return c == '\r' || c == '\n'; });  // From a `${...}`.
      text += fmt::format("{}: {}\r\n", name, value);
    }
  }
  for (const auto& [name, value] : usual) text += fmt::format("{}: {}\r\n", name, value);
  return fmt::format("{}connection: close\r\ncontent-length: {}\r\n\r\n{}", text, check.body.size(),
                     check.body);
}

net::Probe probe_for(const node::CheckTarget& wanted) {
  const model::Check& check = wanted.check;
  const net::Endpoint peer{wanted.address, wanted.port};
  return {.peer = peer,
          .timeout = check.timeout,
          .request = check.type == "http" ? request_for(check, peer) : "",
          .uses_tls = check.protocol == "https",
          .tls_name = check.tls_server_name,
          .trusts_any_certificate = check.tls_skip_verify};
}

node::CheckResult verdict_on(const Result<net::Response>& response, const net::Probe& probe) {
  if (!response)
    return {kCritical, fmt::format("{}: {}", probe.peer.text(), response.error().message)};
  if (probe.request.empty()) return {kPassing, "tcp ok"};
  const int status = response->status;
  if (status >= 200 && status < 400) return {kPassing, "http ok", status};
  const std::string_view body = trim(response->body);
  return {status == 429 ? kWarning : kCritical,
          fmt::format("HTTP {}{}{}", status, body.empty() ? "" : ": ", body), status};
}

}  // namespace

void Checker::obey(const node::RunChecks& order) {
  const Uuid alloc = order.assignment.id;
  auto before = std::move(checks_[alloc]);
  checks_.erase(alloc);
  for (const auto& [id, probe, host_run, first_after] : order.checks) {
    const model::Check& wanted = probe->check;
    std::shared_ptr<Check>& check = checks_[alloc][id] = before[id];
    if (check == nullptr) {
      check = std::make_shared<Check>(loop_);
      check->id = id;
      check->interval = wanted.interval;
      try_after(std::max(kFirstTry, first_after), check);
    }
    if (wanted.type == "script") {
      check->script = {{{alloc, host_run}, order.assignment, order.job, order.node, probe->host},
                       {wanted.command, wanted.args, wanted.timeout}};
    } else {
      check->probe = std::make_shared<const net::Probe>(probe_for(*probe));
    }
  }
}

void Checker::try_after(Duration delay, const std::shared_ptr<Check>& check) {
  const Duration now = os::time_since_boot();
  check->timer.after(((now + delay + (kGrid / 2)) / kGrid * kGrid) - now,
                     [this, weak = std::weak_ptr(check)] { attempt(weak.lock()); });
}

void Checker::attempt(const std::shared_ptr<Check>& check) {
  Done done = [this, weak = std::weak_ptr(check),
               began = os::time_since_boot()](node::CheckResult result) {
    const std::shared_ptr<Check> wanted = weak.lock();
    if (wanted == nullptr) return;
    try_after(began + wanted->interval - os::time_since_boot(), wanted);
    listener_(wanted->id, std::move(result));
  };
  if (check->probe == nullptr) {
    run_script_(check->script, std::move(done));
    return;
  }
  net::send_probe(loop_, check->probe,
                  [done = std::move(done), probe = check->probe](const Result<net::Response>& got) {
                    done(verdict_on(got, *probe));
                  });
}

}  // namespace drover::client
