#include "agent/client/checker.h"

#include <algorithm>
#include <array>

#include "agent/client/script.h"
#include "io/net/grpc_health.h"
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
  static std::map<std::pair<bool, bool>, Result<net::Tls>> loaded;
  const std::pair key(check.tls_skip_verify, check.type == "grpc");
  if (!loaded.contains(key))
    loaded[key] = net::Tls::load({.trusts_anyone = key.first, .asks_for_http2 = key.second});
  return loaded[key];
}

node::CheckResult verdict_on(const net::Response& response) {
  const int status = response.status;
  if (status >= 200 && status < 400) return {kPassing, "http ok", status};
  const std::string_view body = trim(response.body);
  return {status == 429 ? kWarning : kCritical,
          fmt::format("HTTP {}{}{}", status, body.empty() ? "" : ": ", body), status};
}

net::HttpClient::Options options_for(const model::Check& check) {
  net::HttpClient::Options options{
      {.longest_body = kMaxCheckOutput}, check.timeout, std::nullopt, true};
  for (const auto& [name, values] : check.header) {
    for (std::string value : values) {
      // Interpolation may add line breaks.
      std::erase_if(value, [](char c) { return c == '\r' || c == '\n'; });
      options.more_headers.emplace_back(name, std::move(value));
    }
  }
  return options;
}

// Where a redirect leads on the same server. Empty for any other answer: a check asks no other
// host.
std::string redirect_in(const net::Response& response, const net::Origin& origin,
                        const std::string& target) {
  const std::string* location = lookup(response.headers, "location");
  if (location == nullptr ||
      std::ranges::count(std::array{301, 302, 303, 307, 308}, response.status) == 0)
    return "";
  const std::string own =
      fmt::format("{}://{}/", origin.tls ? "https" : "http", origin.endpoint.text());
  if (location->starts_with(own)) return target_of(location->substr(own.size()));
  if (location->starts_with("//") || contains(split(*location, "?")[0], "://")) return "";
  const std::string path = split(target, "?")[0];
  return target_of(location->starts_with('/') ? *location
                                              : path.substr(0, path.rfind('/') + 1) + *location);
}

// The texts of a check's request that may refer to its task's environment.
std::vector<std::string*> texts_in(model::Check& check) {
  std::vector<std::string*> texts{&check.path, &check.body, &check.tls_server_name,
                                  &check.grpc_service};
  for (auto& [name, values] : check.header) {
    for (std::string& value : values) texts.push_back(&value);
  }
  return texts;
}

}  // namespace

void Checker::obey(const node::RunChecks& order) {
  const Uuid alloc = order.assignment.id;
  auto before = std::move(checks_[alloc]);
  checks_.erase(alloc);
  for (const auto& [id, probe, host_run, first_after] : order.checks) {
    const model::Check& wanted = probe->check;
    std::shared_ptr<Check>& check = checks_[alloc][id] = before[id];
    const bool is_new = check == nullptr;
    if (is_new) {
      check = std::make_shared<Check>(loop_);
      check->id = id;
      check->interval = wanted.interval;
      try_after(std::max(kFirstTry, first_after), check);
    }
    check->script = {{.id = {alloc, host_run},
                      .assignment = order.assignment,
                      .job = order.job,
                      .node = order.node,
                      .task = probe->host,
                      .addresses = order.addresses},
                     {wanted.command, wanted.args, wanted.timeout}};
    if (wanted.type == "script" || !is_new) continue;
    check->target = probe;
    model::Check copy = wanted;
    check->lacks_values =
        !probe->task.empty() && std::ranges::any_of(texts_in(copy), [](const std::string* text) {
          return contains(*text, "${");
        });
  }
}

// Those values may be secrets, so the core, which stores what it knows, never has them.
void Checker::fill_in_request(const std::shared_ptr<Check>& check) {
  const auto filled = std::make_shared<node::CheckTarget>(*check->target);
  node::RunScript words{check->script.run, {}};
  words.run.task = filled->task;
  for (const std::string* text : texts_in(filled->check)) words.script.args.push_back(*text);
  fill_in_(words, [this, filled, weak = std::weak_ptr(check)](const Strings& values) {
    const std::shared_ptr<Check> wanted = weak.lock();
    if (wanted == nullptr) return;
    const std::vector<std::string*> texts = texts_in(filled->check);
    for (std::size_t i = 1; i < values.size(); ++i) *texts[i - 1] = values[i];
    wanted->target = filled;
    attempt(wanted);
  });
}

// Each try has a connection of its own, since that is part of what is checked.
Status Checker::try_over_network(const std::shared_ptr<Check>& running,
                                 const std::function<void(Result<node::CheckResult>)>& done) {
  const model::Check& check = running->target->check;
  net::Origin origin{.endpoint = {running->target->address, running->target->port},
                     .tls_name = check.tls_server_name};
  if (check.type == "http" ? check.protocol == "https" : check.type == "grpc" && check.grpc_use_tls)
    origin.tls = TRY(tls_for(check));
  const auto judge = [done, type = check.type](const Status& status) {
    done(status.map([&] { return node::CheckResult{kPassing, type + " ok"}; }));
  };
  if (check.type == "tcp") {
    running->under_way = net::HttpClient(loop_, origin).reach(check.timeout, judge);
  } else if (check.type == "grpc") {
    grpc_calls_.run(
        [this, origin, service = check.grpc_service, limit = check.timeout] {
          return net::ask_grpc_health(origin, service, limit, is_closing_);
        },
        judge);
  } else {
    constexpr int kMostRedirects = 10;
    net::Request request{.method = check.method.empty() ? "GET" : check.method,
                         .target = target_of(check.path),
                         .headers = {{"user-agent", "Drover"}, {"accept", "*/*"}},
                         .body = check.body};
    for (const auto& [name, values] : check.header) request.headers.erase(ascii_lower(name));
    request.headers["connection"] = "close";
    send_request(running, std::move(origin), std::move(request), kMostRedirects, done);
  }
  return {};
}

void Checker::send_request(const std::shared_ptr<Check>& check, net::Origin origin,
                           net::Request request, int redirects_left,
                           const std::function<void(Result<node::CheckResult>)>& done) {
  const auto then = [=, this, weak = std::weak_ptr(check)](const Result<net::Response>& response) {
    net::Request next = request;
    next.target = response ? redirect_in(*response, origin, request.target) : "";
    if (next.target.empty() || weak.expired()) {
      done(response.map(verdict_on));
    } else if (redirects_left == 0) {
      done(unavailable("it redirects without end"));
    } else {
      if (response->status <= 303)
        next = {request.method == "HEAD" ? "HEAD" : "GET", next.target, {}, request.headers};
      send_request(weak.lock(), origin, std::move(next), redirects_left - 1, done);
    }
  };
  check->under_way = net::HttpClient(loop_, std::move(origin))
                         .send(std::move(request), options_for(check->target->check), then);
}

void Checker::try_after(Duration delay, const std::shared_ptr<Check>& check) {
  const Duration now = os::time_since_boot();
  check->timer.after(((now + delay + (kGrid / 2)) / kGrid * kGrid) - now,
                     [this, weak = std::weak_ptr(check)] { attempt(weak.lock()); });
}

void Checker::attempt(const std::shared_ptr<Check>& check) {
  if (std::exchange(check->lacks_values, false)) {
    fill_in_request(check);
    return;
  }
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
  const Status begun = try_over_network(check, judge);
  if (!begun) loop_.post([judge, error = begun.error()] { judge(Failure(error)); });
}

}  // namespace drover::client
