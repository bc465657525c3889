#include "agent/drivers/docker/engine.h"

#include <sys/stat.h>

#include "base/version.h"
#include "io/net/dialing.h"
#include "io/os/dial.h"
#include "io/os/files.h"

namespace drover::client::docker {
namespace {

constexpr int kOldestMinorVersion = 41;  // Docker 20.10.

int minor_of(const std::string& version) {
  return parse_integer<int>(split(version, ".").back()).value_or(0);
}

}  // namespace

Engine::Engine(std::string endpoint) : endpoint_(std::move(endpoint)) {}

Result<std::string> Engine::address() const {
  constexpr std::string_view kUnix = "unix://";
  if (endpoint_.starts_with("unix:///")) return endpoint_.substr(kUnix.size());
  const Result<net::Url> url = net::parse_url(endpoint_);
  if (!url || url->scheme != "tcp")
    return unavailable(
        "the Docker endpoint {} is not supported: write unix:///PATH or tcp://HOST:PORT",
        quote(endpoint_));
  const Result<std::string> host = net::resolve_host(url->host);
  if (!host)
    return unavailable("the Docker endpoint {}: {}", quote(endpoint_), host.error().message);
  return fmt::format("{} {}", *host, url->port.empty() ? "2375" : url->port);
}

Result<std::pair<os::Fd, net::Response>> Engine::send(const Call& call) const {
  const auto silence = [&](std::string_view why) {
    return unavailable("the Docker engine at {} does not answer: {}", endpoint_, why);
  };
  os::Fd socket = os::dial(TRY(address()));
  if (!socket) return silence(std::generic_category().message(errno));
  const int minor = call.path == "/version" ? 0 : minor_version_.load();
  net::Request request{call.method,
                       (minor == 0 ? "" : fmt::format("/v1.{}", minor)) + call.path,
                       {},
                       call.headers,
                       call.body.is_null() ? "" : to_text(call.body)};
  request.headers.insert({{"Host", "docker"}, {"Content-Type", "application/json"}});
  struct stat archive{};
  if (call.archive >= 0 && fstat(call.archive, &archive) != 0) return os::system_error("fstat");
  net::Wire wire(std::move(socket));
  Result<net::Response> response =
      net::fetch_over(wire, request, call.patience,
                      {.sink = call.sink, .body_file = call.archive, .body_size = archive.st_size});
  if (!response) return silence(response.error().message);
  if (response->status < 400) return std::pair(wire.release(), *std::move(response));
  Error::Code code = response->status < 500 ? Error::Code::kInvalid : Error::Code::kUnavailable;
  if (response->status == 404) code = Error::Code::kNotFound;
  return fail(code, "{}", complaint_in(response->body));
}

Result<Json> Engine::call(const Call& call) const {
  return parse_json(TRY(send(call)).second.body).value_or(nullptr);
}

Result<os::Fd> Engine::hijack(Call call) const {
  call.headers.insert({{"Connection", "Upgrade"}, {"Upgrade", "tcp"}});
  return std::move(TRY(send(call)).first);
}

Result<std::string> Engine::greet(const os::Patience& patience) {
  const Json about = TRY(call({.method = "GET", .path = "/version", .patience = patience}));
  if (minor_of(text_at(about, "ApiVersion")) < kOldestMinorVersion)
    return unavailable("the Docker engine at {} has API version {}, and 1.{} is needed", endpoint_,
                       quote(text_at(about, "ApiVersion")), kOldestMinorVersion);
  minor_version_ = std::max(kOldestMinorVersion, minor_of(text_at(about, "MinAPIVersion")));
  curves_cpu_weights_ = std::ranges::any_of(items_at(about, "Components"), [](const Json& part) {
    // NVIDIA's runtime gives the version of the runc beneath it.
    static const StringMap kSince{
        {"runc", ">= 1.3.2"}, {"nvidia", ">= 1.3.2"}, {"crun", ">= 1.23"}};
    const std::string* rule = lookup(kSince, text_at(part, "Name"));
    // Distributions add to the number, as in "1.3.3-0ubuntu1".
    const std::string version = text_at(part, "Version");
    return rule != nullptr &&
           version_meets(version.substr(0, version.find_first_not_of("0123456789.")), *rule,
                         Versioning::kLoose) == true;
  });
  return text_at(about, "Version");
}

std::string complaint_in(std::string_view body) {
  constexpr std::size_t kLongest = 1000;
  const std::string message = text_at(parse_json(body).value_or(nullptr), "message");
  return std::string(trim(message.empty() ? body : message).substr(0, kLongest));
}

}  // namespace drover::client::docker
