#include "agent/client/checker.h"

#include <algorithm>

#include "agent/client/script.h"
#include "io/os/system.h"

namespace drover::client {
namespace {

using enum node::CheckStatus;

// The first attempt waits long enough for most programs to listen, so that few need a whole
// interval to become healthy.
constexpr Duration kFirstTry = 250ms;
// Waking up costs as much as an attempt, so attempts that are due close together run together.
constexpr Duration kGrid = 100ms;

// Percent-encodes a check's path, and leaves existing escapes as they are.
std::string target_of(const std::string& path) {
  std::string target = path.starts_with('/') ? "" : "/";
  for (const char c : std::string_view(path).substr(0, path.find('#')))
    target += c > ' ' && c < '\x7f' ? std::string(1, c) : net::percent_encode({&c, 1});
  return target;
}

// The system's certificate authorities are slow to load, so all checks share them.
Result<net::Tls> tls_for(const model::Check& check) {
  if (check.tls_skip_verify) {
    static const Result<net::Tls> kTrusting = net::Tls::load({.trusts_anyone = true});
    return kTrusting;
  }
  static const Result<net::Tls> kVerifying = net::Tls::load({});
  return kVerifying;
}

node::CheckResult verdict_on(const net::Response& response) {
  const int status = response.status;
  if (status >= 200 && status < 400) return {kPassing, "http ok", status};
  const std::string_view body = trim(response.body);
  return {status == 429 ? kWarning : kCritical,
          fmt::format("HTTP {}{}{}", status, body.empty() ? "" : ": ", body), status};
}

// Each try has a connection of its own, since that is part of what is checked.
Result<net::HttpClient::Ticket> try_over_network(
    net::Loop& loop, const node::CheckTarget& target,
    const std::function<void(Result<node::CheckResult>)>& done) {
  const model::Check& check = target.check;
  net::Origin origin{.endpoint = {target.address, target.port}, .tls_name = check.tls_server_name};
  if (check.type != "http") {
    return net::HttpClient(loop, origin).reach(check.timeout, [done](const Status& reached) {
      done(reached.map([] { return node::CheckResult{kPassing, "tcp ok"}; }));
    });
  }
  if (check.protocol == "https") origin.tls = TRY(tls_for(check));
  net::Request request{.method = check.method.empty() ? "GET" : check.method,
                       .target = target_of(check.path),
                       .headers = {{"user-agent", "Drover"}, {"accept", "*/*"}},
                       .body = check.body};
  net::HttpClient::Options options{
      {.longest_body = kMaxCheckOutput}, check.timeout, std::nullopt, true};
  for (const auto& [name, values] : check.header) {
    request.headers.erase(ascii_lower(name));
    for (std::string value : values) {
      // Interpolation may add line breaks.
      std::erase_if(value, [](char c) { return c == '\r' || c == '\n'; });
      options.more_headers.emplace_back(name, std::move(value));
    }
  }
  request.headers["connection"] = "close";
  return net::HttpClient(loop, std::move(origin))
      .send(std::move(request), std::move(options),
            [done](const Result<net::Response>& response) { done(response.map(verdict_on)); });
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
      check->target = probe;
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
  if (check->target == nullptr) {
    run_script_(check->script, std::move(done));
    return;
  }
  const auto judge = [done = std::move(done),
                      target = check->target](Result<node::CheckResult> result) {
    const net::Endpoint peer{target->address, target->port};
    done(result ? *std::move(result)
                : node::CheckResult{kCritical,
                                    fmt::format("{}: {}", peer.text(), result.error().message)});
  };
  Result<net::HttpClient::Ticket> begun = try_over_network(loop_, *check->target, judge);
  check->under_way = begun.value_or(nullptr);
  if (!begun) loop_.post([judge, error = begun.error()] { judge(Failure(error)); });
}

}  // namespace drover::client
