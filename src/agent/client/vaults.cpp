#include "agent/client/vaults.h"

#include <deque>
#include <list>

#include "base/json.h"
#include "base/json_type.h"
#include "core/node/credentials/vault_api.h"
#include "io/net/blocking_http.h"
#include "io/net/http_client.h"
#include "io/os/log.h"

namespace drover::client {
namespace {

net::Tls::Settings tls_of(const model::VaultConfig& config) {
  return {.ca_file = config.ca_file,
          .ca_folder = config.ca_path,
          .cert_file = config.cert_file,
          .key_file = config.key_file,
          .server_name = config.tls_server_name,
          .trusts_anyone = config.tls_skip_verify};
}

// A path and a query that a template has given stay text, whatever they hold.
std::string escaped_for_vault(const std::string& path) {
  const std::size_t mark = std::min(path.find('?'), path.size());
  const std::string query = replace_all(
      replace_all(net::percent_encode(path.substr(std::min(mark + 1, path.size()))), "%3D", "="),
      "%26", "&");
  return replace_all(net::percent_encode(path.substr(0, mark)), "%2F", "/") +
         (query.empty() ? "" : "?" + query);
}

}  // namespace

// The calls to one Vault. Only a few are under way at once, so that a node's start cannot flood it.
class Vaults::Line {
 public:
  Line(net::Loop& loop, model::VaultConfig config) : loop_(loop), config_(std::move(config)) {}

  void add(node::CallVault call, Done done) {
    // silence: a crowd of new tasks must not let the leases of running ones run out.
    std::deque<Waiting>& queue = call.is_renewal ? renewals_ : others_;
    queue.push_back({std::move(call), std::move(done)});
    go_on();
  }
  void reload() { clients_.clear(); }

 private:
  static constexpr std::size_t kMostAtOnce = 32;
  static constexpr Duration kTimeout = 30s;
  static constexpr std::size_t kLongestAnswer = 4U << 20U;

  struct Waiting {
    node::CallVault call;
    Done done;
    bool is_redirected = false;
    net::HttpClient::Ticket ticket{};
  };
  using Place = std::list<Waiting>::iterator;

  void go_on() {
    while (under_way_.size() < kMostAtOnce && !(renewals_.empty() && others_.empty())) {
      std::deque<Waiting>& queue = renewals_.empty() ? others_ : renewals_;
      const auto place = under_way_.insert(under_way_.end(), std::move(queue.front()));
      queue.pop_front();
      send(place, fmt::format("{}/v1/{}", trim(config_.address, "/"),
                              escaped_for_vault(place->call.path)));
    }
  }

  Result<net::HttpClient*> client_for(const std::string& address) {
    const net::Url server = TRY(net::parse_server(address));
    if (server.scheme == "http" && config_.address.starts_with("https:"))
      return invalid("it redirects to an address without TLS");
    const std::string name = server.scheme + net::authority_of(server);
    if (!clients_.contains(name))
      clients_.try_emplace(name, loop_, TRY(net::origin_of(server, tls_of(config_))));
    return &clients_.at(name);
  }

  void send(Place place, const std::string& address) {
    const Result<net::HttpClient*> client = client_for(address);
    if (!client) {
      loop_.post([this, place, error = client.error()] { finish(place, Failure(error)); });
      return;
    }
    const node::CallVault& call = place->call;
    net::Request request{
        call.method, net::target_in(address), {}, {{"X-Vault-Request", "true"}}, call.body};
    if (!call.token.empty()) request.headers["X-Vault-Token"] = call.token;
    if (!call.vault_namespace.empty()) request.headers["X-Vault-Namespace"] = call.vault_namespace;
    place->ticket =
        (*client)->send(std::move(request), {{.longest_body = kLongestAnswer}, kTimeout},
                        std::bind_front(&Line::finish, this, place));
  }

  void finish(Place place, Result<net::Response> answer) {
    // A standby that does not forward requests names the active server.
    if (answer && answer->status == 307 && !std::exchange(place->is_redirected, true)) {
      send(place, answer->headers["location"]);
      return;
    }
    const Done done = std::move(place->done);
    under_way_.erase(place);
    go_on();
    done(answer ? node::Reply{answer->status, answer->body}
                : node::Reply{0, answer.error().message});
  }

  net::Loop& loop_;
  model::VaultConfig config_;
  std::map<std::string, net::HttpClient> clients_;
  std::deque<Waiting> renewals_;
  std::deque<Waiting> others_;
  std::list<Waiting> under_way_;
};

Status Vaults::check(const model::VaultConfigs& configs) {
  for (const auto& [name, config] : configs) {
    if (!config.enabled) continue;
    const Result<net::Origin> origin =
        net::parse_server(config.address).and_then([&](const net::Url& server) {
          return net::origin_of(server, tls_of(config));
        });
    if (!origin) return invalid("the vault block {}: {}", quote(name), origin.error().message);
  }
  return {};
}

Vaults::Vaults(net::Loop& loop, const model::VaultConfigs& configs, os::Path attributes_file,
               net::Callback on_change)
    : loop_(loop), attributes_file_(std::move(attributes_file)), on_change_(std::move(on_change)) {
  const Json known = os::read_file(attributes_file_).and_then(parse_json).value_or(Json());
  for (const auto& [name, config] : configs) {
    if (!config.enabled) continue;
    for (const char* fact : {"accessible", "version", "cluster_id", "cluster_name"}) {
      const std::string key = model::vault_attribute(name, fact);
      if (at(known, key).is_string()) attributes_[key] = text_at(known, key);
    }
    lines_[name] = std::make_unique<Line>(loop, config);
    survey(name);
  }
}

Vaults::~Vaults() = default;

void Vaults::call(node::CallVault call, Done done) {
  if (const std::unique_ptr<Line>* line = lookup(lines_, call.vault)) {
    (*line)->add(std::move(call), std::move(done));
    return;
  }
  loop_.post(std::bind_front(
      std::move(done),
      node::Reply{0, fmt::format("this node has no vault block named {}", quote(call.vault))}));
}

void Vaults::reload() {
  for (const auto& [name, line] : lines_) line->reload();
}

void Vaults::survey(const std::string& name) {
  call({.vault = name, .method = "GET", .path = "sys/seal-status"},
       [this, name](const node::Reply& reply) {
         const Json status = parse_json(reply.body).value_or(Json());
         const StringMap before = attributes_;
         for (const char* fact : {"version", "cluster_id", "cluster_name"}) {
           if (const std::string value = text_at(status, fact); !value.empty()) {
             attributes_[model::vault_attribute(name, fact)] = abbreviate(value, 256);
             attributes_[model::vault_attribute(name, "accessible")] = "true";
           }
         }
         const bool is_known = attributes_.contains(model::vault_attribute(name, "version"));
         if (!is_known && troubled_.insert(name).second)
           log::warn("jobs that use the Vault {} are not placed here until it answers: {}",
                     quote(name), node::describe_failure(reply));
         loop_.after(is_known ? 5min : 1s, [this, name] { survey(name); });
         if (attributes_ == before) return;
         const Status stored = os::write_file_durably(attributes_file_, json_text(attributes_));
         if (!stored) log::warn("{}", stored.error().message);
         on_change_();
       });
}

}  // namespace drover::client
