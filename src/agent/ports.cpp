#include "agent/ports.h"

#include "agent/settings.h"
#include "io/net/dialing.h"
#include "io/os/log.h"

namespace drover::agent {
namespace {

using formats::AgentConfig;

// In the configuration, 0 is no limit.
Duration or_a_year(Duration limit) { return limit == 0s ? 24h * 365 : limit; }

Status check_exposure(const AgentConfig& config, const net::Endpoint& where, bool has_mutual_tls,
                      std::string_view tls_keys) {
  if ((where.host.starts_with("127.") && net::literal_addresses_of({where})) ||
      where.host == "::1" || config.acl.enabled || has_mutual_tls)
    return {};
  if (config.allow_unauthenticated_network_access) {
    log::warn("anyone who can reach {} can run commands on every node", where.text());
    return {};
  }
  return invalid(
      "refusing to listen on {}, where anyone could run commands on every node. Set acl {{ enabled "
      "= true }}, "
      "or {} in the tls block; or, if this is wanted, allow_unauthenticated_network_access = true",
      where.text(), tls_keys);
}

Status check_named_files(const formats::TlsConfig& tls) {
  if (!tls.crl_file.empty() && !tls.rpc && !(tls.http && tls.verify_https_client))
    return invalid("tls.crl_file needs rpc or verify_https_client, or no certificate is asked for");
  if (!tls.http && !tls.rpc) return {};
  if (tls.cert_file.empty() || tls.key_file.empty())
    return invalid("the tls block needs cert_file and key_file");
  if (tls.ca_file.empty() && (tls.rpc || tls.verify_https_client))
    return invalid("the tls block needs ca_file");
  return net::Tls::load(
             {.cipher_suites = split_at_commas(tls.tls_cipher_suites), .trusts_anyone = true})
      .map([](const net::Tls&) {});
}

net::Tls::Settings settings_of(const formats::TlsConfig& tls, const std::string& region) {
  net::Tls::Settings settings{.ca_file = tls.ca_file,
                              .cert_file = tls.cert_file,
                              .key_file = tls.key_file,
                              .needs_version_13 = tls.tls_min_version == "tls13",
                              .server_name = net::role_name("server", region)};
  settings.cipher_suites = split_at_commas(tls.tls_cipher_suites);
  return settings;
}

}  // namespace

Status Ports::check(const AgentConfig& config) {
  const formats::TlsConfig& tls = config.tls;
  TRY(check_named_files(tls));
  for (const net::Endpoint& where : http_endpoints(config)) {
    TRY(check_exposure(config, where, tls.http && tls.verify_https_client,
                       "http and verify_https_client"));
    if (config.server.enabled && where.text() == rpc_endpoint(config).text())
      return invalid("ports.http and ports.rpc are both {}", where.port);
  }
  if (config.server.enabled) TRY(check_exposure(config, rpc_endpoint(config), tls.rpc, "rpc"));
  return {};
}

Result<std::unique_ptr<Ports>> Ports::open(net::Loop& loop, const AgentConfig& config) {
  auto ports = std::make_unique<Ports>(loop, config);
  TRY(ports->reload(config.tls));
  return ports;
}

Status Ports::reload(const formats::TlsConfig& tls) {
  const auto switches = [](const formats::TlsConfig& each) {
    return std::tie(each.http, each.rpc, each.verify_https_client);
  };
  if (switches(tls) != switches(config_.tls))
    return invalid("tls.http, rpc and verify_https_client change only with a restart");
  if (!tls.http && !tls.rpc) return {};
  TRY(check_named_files(tls));
  net::Tls::Settings settings = settings_of(tls, config_.region);
  settings.revocations = revocations_;
  net::Tls loaded = TRY(net::Tls::load(settings));
  if (tls.rpc)
    TRY(loaded.check_own(
        net::role_name(config_.server.enabled ? "server" : "client", config_.region)));
  TRY(revocations_->load(tls.crl_file));
  tls_ = std::move(loaded);
  return {};
}

Result<int> Ports::listen(std::string_view purpose, net::Listener::Settings settings,
                          net::Listener::OnArrival on_arrival) {
  listeners_.push_back(TRY(net::Listener::open(loop_, settings, std::move(on_arrival))));
  settings.where.port = listeners_.back()->port();
  log::info("listening for {} on {}{}", purpose, settings.where.text(),
            settings.tls == nullptr ? "" : ", with TLS");
  return settings.where.port;
}

Status Ports::listen_for_http(const ServeUser& serve,
                              std::function<std::size_t(const net::Request&)> largest_body) {
  const formats::LimitsConfig& limits = config_.limits;
  const auto service = std::make_shared<net::HttpService>(
      net::HttpService{or_a_year(limits.http_header_timeout), or_a_year(limits.http_body_timeout),
                       or_a_year(limits.http_write_timeout), std::move(largest_body)});
  // Users must not take the descriptors that nodes and tasks need.
  const std::size_t most = limits.http_max_conns.value_or(
      std::min<std::int64_t>(sysconf(_SC_OPEN_MAX) * 2 / 3, 100'000));
  for (const net::Endpoint& where : http_endpoints(config_)) {
    TRY(listen("HTTP",
               {where, config_.tls.http ? &tls_ : nullptr, config_.tls.verify_https_client,
                or_a_year(limits.https_handshake_timeout), most,
                static_cast<std::size_t>(limits.http_max_conns_per_client)},
               [this, service, serve](net::Listener::Arrival arrival) {
                 net::HttpHandler handler = serve(arrival.peer);
                 net::serve_http(loop_, std::move(arrival), service, std::move(handler));
               }));
  }
  return {};
}

Result<int> Ports::listen_for_agents(const net::Endpoint& where, OnAgent on_agent) {
  using Proof = protocol::ServerHost::Proof;
  const auto admit = [this, on_agent = std::move(on_agent)](net::Listener::Arrival arrival) {
    const auto is_a = [&](std::string_view role) {
      return arrival.socket.wire().certifies(net::role_name(role, config_.region));
    };
    Proof proof = is_a("client") ? Proof::kNode : Proof::kNone;
    if (is_a("server")) proof = Proof::kServer;
    std::string refusal;
    if (arrival.crowding != net::Listener::Crowding::kNone)
      refusal = "too many connections: see limits.rpc_max_conns_per_client";
    if (config_.tls.rpc && proof == Proof::kNone)
      refusal = fmt::format("its certificate is neither for {} nor for {}",
                            net::role_name("client", config_.region),
                            net::role_name("server", config_.region));
    auto channel = net::accept_channel(loop_, std::move(arrival.socket), arrival.peer,
                                       protocol::kMaxNodeMessageSize);
    if (refusal.empty()) {
      on_agent(std::move(channel), proof);
      return;
    }
    log::warn("refusing the connection from {}: {}", arrival.peer.text(), refusal);
    channel->send(protocol::LineToNode().seal(protocol::Refusal{refusal}));
  };
  return listen("nodes",
                {where, config_.tls.rpc ? &tls_ : nullptr, true,
                 or_a_year(config_.limits.rpc_handshake_timeout), 0,
                 static_cast<std::size_t>(config_.limits.rpc_max_conns_per_client)},
                admit);
}

std::unique_ptr<net::Channel> Ports::dial(const std::string& server) {
  return net::dial_channel(
      loop_, net::parse_endpoint(server, formats::kDefaultRpcPort).value_or(net::Endpoint{server}),
      config_.tls.rpc ? std::optional(tls_) : std::nullopt, protocol::kMaxServerMessageSize);
}

}  // namespace drover::agent
