#include "formats/agent_config.h"

#include <algorithm>

#include "base/reflect.h"
#include "formats/agent_schema.h"
#include "formats/client_options.h"
#include "formats/decode.h"
#include "formats/network_config.h"
#include "formats/older_forms.h"
#include "lang/hcl/parse.h"
#include "model/problem.h"
#include "model/ranges.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

void check_port(int port, std::string_view key, const model::Place& place) {
  place.require(port >= 1 && port <= model::kHighestPort, key, "a port must be from 1 to 65535");
}

void check_duration(Duration value, std::string_view key, const model::Place& place,
                    Duration least = 0s) {
  model::validate_wait(value, key, key, place);
  place.require(!model::lacks_unit(value), key,
                "a bare number is not a duration: write a unit, as in \"30s\"");
  place.require(value >= least || value < 0s || model::lacks_unit(value), key,
                "{} must be at least {}", key, format_duration(least));
}

void check_server(const AgentConfig& config, const model::Place& place) {
  const Duration lease = config.server.etcd.lease_ttl;
  place.at("etcd").require(lease >= 2s && lease <= 5min && lease % 1s == 0s, "lease_ttl",
                           "it must be a whole number of seconds, from 2s to 5m");
  place.require(config.server.event_buffer_size >= 0, "event_buffer_size", "it cannot be negative");
  const model::ServerConfig& cluster = config.cluster;
  check_duration(cluster.min_heartbeat_ttl, "min_heartbeat_ttl", place, model::kShortestTtl);
  place.require(cluster.min_heartbeat_ttl <= model::kLongestTtl, "min_heartbeat_ttl",
                "min_heartbeat_ttl must be at most {}", format_duration(model::kLongestTtl));
  check_duration(cluster.heartbeat_grace, "heartbeat_grace", place);
  check_duration(cluster.job_gc_interval, "job_gc_interval", place, 10ms);
  check_duration(cluster.job_gc_threshold, "job_gc_threshold", place);
  check_duration(cluster.eval_gc_threshold, "eval_gc_threshold", place);
  check_duration(cluster.batch_eval_gc_threshold, "batch_eval_gc_threshold", place);
  check_duration(cluster.deployment_gc_threshold, "deployment_gc_threshold", place);
  check_duration(cluster.node_gc_threshold, "node_gc_threshold", place);
  check_duration(cluster.acl_token_gc_threshold, "acl_token_gc_threshold", place);
  check_duration(cluster.root_key_rotation_threshold, "root_key_rotation_threshold", place, 1s);
  check_duration(cluster.root_key_gc_threshold, "root_key_gc_threshold", place);
  place.require(cluster.oidc_issuer.empty() || cluster.oidc_issuer.starts_with("https://") ||
                    cluster.oidc_issuer.starts_with("http://"),
                "oidc_issuer", "oidc_issuer must be a URL");
  const model::EvictionConfig& eviction = cluster.eviction;
  for (const auto& [key, rate] :
       {std::pair("rate", eviction.rate), {"secondary_rate", eviction.secondary_rate}})
    place.at("eviction")
        .require(rate == 0 || (rate >= 1e-6 && rate <= 1e6), key,
                 "a rate must be 0, or from 0.000001 to 1000000 nodes a second");
  place.at("eviction")
      .require(eviction.unhealthy_zone_threshold >= 0 && eviction.unhealthy_zone_threshold <= 1,
               "unhealthy_zone_threshold", "it must be from 0 to 1");
  place.at("eviction")
      .require(eviction.large_zone_size >= 0, "large_zone_size", "it cannot be negative");
  for (const auto& [name, each] : cluster.priority_class)
    place.at(model::labelled_step("priority_class", name))
        .require(each.priority >= 1 && each.priority <= 100, "priority",
                 "it must be from 1 to 100");
  if (const Status usable = cluster.default_scheduler_config.check(); !usable)
    place.at("default_scheduler_config").report(usable.error().message);
}

void check_security(const AgentConfig& config, const model::Place& place) {
  const std::string& version = config.tls.tls_min_version;
  place.at("tls").require(version == "tls12" || version == "tls13", "tls_min_version",
                          "it must be tls12 or tls13");
  check_duration(config.acl.token_min_expiration_ttl, "token_min_expiration_ttl", place.at("acl"));
  check_duration(config.acl.token_max_expiration_ttl, "token_max_expiration_ttl", place.at("acl"));
  place.at("audit").require(config.audit.sink.size() <= 1, "", "only one sink is supported");
  for (const auto& [name, sink] : config.audit.sink) {
    const model::Place here = place.at("audit").at(model::labelled_step("sink", name));
    here.require(sink.type == "file", "type", "only the type file is supported");
    here.require(sink.format == "json", "format", "only the format json is supported");
    here.require(sink.delivery_guarantee == "enforced" || sink.delivery_guarantee == "best-effort",
                 "delivery_guarantee", "it must be enforced or best-effort");
    here.require(sink.path.empty() || sink.path.starts_with('/'), "path",
                 "the path must be absolute");
    here.require(parse_integer<unsigned>(sink.mode, 8).value_or(01000) <= 0777, "mode",
                 R"(write a mode such as "0600")");
    here.require(sink.rotate_bytes >= 0 && sink.rotate_max_files >= 0, "",
                 "a limit cannot be negative");
    check_duration(sink.rotate_duration, "rotate_duration", here);
  }
  const LimitsConfig& limits = config.limits;
  place.at("limits").require(
      std::min({limits.http_max_conns.value_or(0), limits.http_max_conns_per_client,
                limits.rpc_max_conns_per_client, limits.max_queued_writes}) >= 0,
      "", "a limit cannot be negative");
  for (const auto& [key, limit] :
       {std::pair("https_handshake_timeout", limits.https_handshake_timeout),
        {"rpc_handshake_timeout", limits.rpc_handshake_timeout},
        {"http_header_timeout", limits.http_header_timeout},
        {"http_body_timeout", limits.http_body_timeout},
        {"http_write_timeout", limits.http_write_timeout}})
    check_duration(limit, key, place.at("limits"));
}

// A number may come as text.
void read_percentages(Json& agent) {
  for (const char* key : {"gc_disk_usage_threshold", "gc_inode_usage_threshold"}) {
    if (const Json& value = at(at(agent, "client"), key); value.is_string())
      agent.at("client").at(key) = parse_json(value.get_string()).value_or(value);
  }
}

// Blocks of one name are merged, within a file and across files.
void read_vaults(const Json& agent, model::VaultConfigs& vaults, const model::Place& place) {
  for (const Json& block : items_at(agent, "vault")) {
    const std::string name = text_at(block, "name");
    model::VaultConfig& vault = vaults[name.empty() ? std::string(model::kDefaultVault) : name];
    if (const Status read = reflect::read<reflect::Keys::kMember>(block, vault); !read)
      place.report(read.error().message);
    if (vault.default_identity)
      check_duration(vault.default_identity->ttl, "ttl", place.at("default_identity"));
  }
}

void check_folders(const AgentConfig& config, const model::Place& place) {
  for (const auto& [block, key, path] : {std::tuple("client", "alloc_dir", config.client.alloc_dir),
                                         {"client", "state_dir", config.client.state_dir},
                                         {"server", "data_dir", config.server.data_dir}})
    place.at(block).require(path.empty() || (path.starts_with('/') && !contains(path, "\n")), key,
                            "{} must be an absolute path", key);
}

void check_reporting(const AgentConfig& config, const model::Place& place) {
  place.require(config.log_rotate_bytes >= 0, "log_rotate_bytes",
                "log_rotate_bytes cannot be negative");
  place.require(config.log_rotate_max_files >= 0, "log_rotate_max_files",
                "log_rotate_max_files cannot be negative");
  check_duration(config.log_rotate_duration, "log_rotate_duration", place);
  check_duration(config.telemetry.collection_interval, "collection_interval", place.at("telemetry"),
                 10ms);
  for (const std::string& rule : config.telemetry.prefix_filter)
    place.at("telemetry")
        .require(rule.starts_with('+') || rule.starts_with('-'), "prefix_filter",
                 "a rule must begin with + or -, not {}", quote(rule));
  for (const auto& [name, value] : config.http_api_response_headers)
    place.at("http_api_response_headers")
        .require((name + value).find_first_of("\r\n") == std::string::npos, name,
                 "a header cannot hold a line break");
}

void check_storage(const AgentConfig::Client& client, const model::Place& place) {
  for (const auto& [name, volume] : client.host_volume)
    place.at(model::labelled_step("host_volume", name))
        .require(volume.path.starts_with('/'), "path", "the path must be absolute");
  for (const auto& [source, target] : client.chroot_env)
    place.at("chroot_env")
        .require(source.starts_with('/') && target.starts_with('/') && target != "/", source,
                 "both paths must be absolute, and the second below the root");
  const AgentConfig::Artifact& artifact = client.artifact;
  const model::Place here = place.at("artifact");
  check_duration(artifact.http_read_timeout, "http_read_timeout", here);
  check_duration(artifact.git_timeout, "git_timeout", here);
  check_duration(artifact.s3_timeout, "s3_timeout", here);
  check_duration(artifact.gcs_timeout, "gcs_timeout", here);
  for (const auto& [key, size] : {std::pair("http_max_size", artifact.http_max_size),
                                  {"decompression_size_limit", artifact.decompression_size_limit}})
    here.require(parse_size(size).has_value(), key, R"(write a size such as "100GB")");
  here.require(artifact.decompression_file_count_limit >= 0, "decompression_file_count_limit",
               "it cannot be negative");
}

void check_client(const AgentConfig::Client& client, const model::Place& place) {
  check_duration(client.max_kill_timeout, "max_kill_timeout", place);
  check_duration(client.gc_interval, "gc_interval", place, 10ms);
  check_port(client.min_dynamic_port, "min_dynamic_port", place);
  check_port(client.max_dynamic_port, "max_dynamic_port", place);
  place.require(client.gc_max_allocs >= 0, "gc_max_allocs", "it cannot be negative");
  for (const auto& [key, percent] :
       {std::pair("gc_disk_usage_threshold", client.gc_disk_usage_threshold),
        {"gc_inode_usage_threshold", client.gc_inode_usage_threshold}})
    place.require(percent >= 0 && percent <= 100, key, "a percentage must be from 0 to 100");
  place.require(std::min({client.cpu_total_compute, client.memory_total_mb, client.disk_total_mb,
                          client.reserved.cpu, client.reserved.memory, client.reserved.disk}) >= 0,
                "", "a total or a reservation cannot be negative");
  for (const auto& [key, taint] : client.taint) {
    if (const Status valid = model::check_taint(taint); !valid)
      place.at(model::labelled_step("taint", key)).report(valid.error().message);
  }
  place.require(std::min(client.pressure.memory_mb, client.pressure.disk_mb.value_or(0)) >= 0,
                "pressure", "it cannot be negative");
  const std::string& family = client.preferred_address_family;
  place.require(family.empty() || family == "ipv4" || family == "ipv6", "preferred_address_family",
                "it must be ipv4 or ipv6");
  check_duration(client.server_join.retry_interval, "retry_interval", place.at("server_join"));
  const std::string& cloud = client.termination_notices;
  place.require(cloud.empty() || cloud == "aws" || cloud == "gcp" || cloud == "azure",
                "termination_notices",
                R"(termination_notices must be "aws", "gcp" or "azure", not {})", quote(cloud));
  if (client.drain_on_shutdown)
    check_duration(client.drain_on_shutdown->deadline, "deadline", place.at("drain_on_shutdown"),
                   1ms);
  const auto check_ranges = [](const std::string& text, int lowest, const model::Place& here) {
    if (!model::parse_ranges(text, lowest))
      here.report("write numbers and ranges as in \"2,10-15\"");
  };
  check_ranges(client.reserved.reserved_ports, 1, place.at("reserved").at("reserved_ports"));
  check_ranges(client.reserved.cores, 0, place.at("reserved").at("cores"));
  check_ranges(client.reservable_cores, 0, place.at("reservable_cores"));
}

}  // namespace

Result<Strings> merge_agent_config(std::string name, std::string_view text, AgentConfig& config) {
  const hcl::Source source(std::move(name), text);
  hcl::Budget budget;
  Decoder decoder(true);
  Json json;
  try {
    hcl::Body body = hcl::parse_file(source, hcl::Dialect::kLegacy);
    normalize_older_forms(body, agent_schema());
    // That keyring is a key in a file, which is what Drover has in any case.
    std::erase_if(body.blocks, [](const hcl::Block& block) {
      return block.type == "keyring" && block.labels == Strings{"aead"};
    });
    json = decoder.body(body, agent_schema(), {&budget});
  } catch (const hcl::Diagnostic& diagnostic) {
    return invalid("{}", diagnostic.render());
  }
  model::Problems problems;
  const model::Place place(problems);
  Strings meaningless = sort_out_settings(json, place);
  JsonObject plugins = read_plugins(json, place, meaningless);
  read_client_options(json, plugins, place.at("client").at("options"), meaningless);
  json.get_object()["plugins"] = std::move(plugins);
  read_percentages(json);
  Json server = at(json, "server");
  json.get_object()["cluster"] = std::move(server);
  if (const Status read = reflect::read<reflect::Keys::kMember>(json, config); !read)
    place.report(read.error().message);
  check_port(config.ports.http, "http", place.at("ports"));
  check_port(config.ports.rpc.value_or(kDefaultRpcPort), "rpc", place.at("ports"));
  check_server(config, place.at("server"));
  check_client(config.client, place.at("client"));
  check_network_settings(config, place);
  check_storage(config.client, place.at("client"));
  check_security(config, place);
  check_folders(config, place);
  check_reporting(config, place);
  read_vaults(json, config.cluster.vaults, place.at("vault"));
  if (problems.empty()) return meaningless;
  return invalid("{}", describe(problems, decoder.take_places(), source));
}

}  // namespace drover::formats
