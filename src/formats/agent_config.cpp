#include "formats/agent_config.h"

#include <algorithm>

#include "base/reflect.h"
#include "formats/decode.h"
#include "hcl/parse.h"
#include "model/node.h"
#include "model/problem.h"
#include "model/validate.h"

namespace drover::formats {
namespace {

constexpr const char* kMeaningless = "meaningless";  // In place of a refusal: warn, and go on.

Schema with_json_keys_as_written(Schema schema) {
  for (Field& field : schema) {
    field.key = field.name;
    field.fields = with_json_keys_as_written(std::move(field.fields));
  }
  return schema;
}

// Adds Nomad's other keys for this block, as lists of names. Their values are not checked.
Schema plus(Schema schema, std::string_view meaningless, std::string_view not_yet = "") {
  for (const std::string& name : split(meaningless, " "))
    schema.push_back(anything(name).refused(kMeaningless));
  if (not_yet.empty()) return schema;
  for (const std::string& name : split(not_yet, " ")) schema.push_back(anything(name).not_yet());
  return schema;
}

Field scheduler_block() {
  const auto respell = [](JsonObject& config) {
    Json value = take(config, "sysbatch_scheduler_enabled");
    config["sys_batch_scheduler_enabled"] = std::move(value);
  };
  return block("default_scheduler_config",
               {text("scheduler_algorithm"), flag("memory_oversubscription_enabled"),
                flag("reject_job_registration"), anything("pause_eval_broker").not_yet(),
                block("preemption_config",
                      {flag("system_scheduler_enabled"), flag("sysbatch_scheduler_enabled"),
                       flag("batch_scheduler_enabled"), flag("service_scheduler_enabled")})
                    .then(respell)});
}

Field server_block() {
  return block(
      "server",
      plus({flag("enabled"), whole("bootstrap_expect"), duration("min_heartbeat_ttl"),
            duration("heartbeat_grace"), duration("job_gc_interval"), duration("job_gc_threshold"),
            duration("eval_gc_threshold"), duration("batch_eval_gc_threshold"),
            duration("node_gc_threshold"), duration("deployment_gc_threshold"),
            duration("acl_token_gc_threshold"),
            block("etcd", {texts("endpoints").required(), text("prefix"), text("ca_file"),
                           text("cert_file"), text("key_file"), duration("lease_ttl")}),
            text("variables_key_file"), whole("event_buffer_size"), scheduler_block(),
            block_map("priority_class", {whole("priority").required()}).labelled(),
            block("eviction", {anything("rate"), anything("secondary_rate"),
                               anything("unhealthy_zone_threshold"), whole("large_zone_size")})},
           "num_schedulers enabled_schedulers raft_protocol raft_multiplier raft_boltdb "
           "raft_logstore raft_snapshot_threshold raft_snapshot_interval raft_trailing_logs "
           "rejoin_after_leave encrypt non_voting_server redundancy_zone upgrade_version "
           "license_path max_heartbeats_per_second failover_heartbeat_ttl plan_rejection_tracker "
           "start_timeout deploy_query_rate_limit search authoritative_region enable_event_broker "
           "server_join retry_join start_join retry_interval retry_max",
           "data_dir csi_volume_claim_gc_interval "
           "csi_volume_claim_gc_threshold csi_plugin_gc_threshold root_key_gc_interval "
           "root_key_gc_threshold root_key_rotation_threshold job_max_priority "
           "job_default_priority job_max_count job_max_source_size job_tracked_versions "
           "oidc_issuer client_introduction"));
}

Field artifact_block() {
  return block("artifact",
               plus({duration("http_read_timeout"), duration("git_timeout"), text("http_max_size"),
                     text("decompression_size_limit"), whole("decompression_file_count_limit"),
                     flag("allow_link_local"), flag("allow_local_files")},
                    "gcs_timeout hg_timeout s3_timeout disable_artifact_inspection "
                    "disable_filesystem_isolation filesystem_isolation_extra_paths "
                    "set_environment_variables"));
}

Field client_block() {
  return block(
      "client",
      plus({flag("enabled"),
            texts("servers"),
            block("server_join", plus({texts("retry_join")}, "retry_max retry_interval")),
            text("node_class"),
            text("node_pool"),
            text("network_interface"),
            text_map("meta"),
            text_map("options"),
            whole("cpu_total_compute"),
            whole("memory_total_mb"),
            whole("disk_total_mb"),
            whole("min_dynamic_port"),
            whole("max_dynamic_port"),
            text("reservable_cores"),
            duration("max_kill_timeout"),
            duration("gc_interval"),
            whole("gc_max_allocs"),
            whole("gc_disk_usage_threshold"),
            whole("gc_inode_usage_threshold"),
            block_map("taint", {text("value"), text("effect").required()}).labelled("key"),
            block_map("host_volume", {text("path").required(), flag("read_only")}).labelled(),
            text_map("chroot_env"),
            flag("disable_remote_exec"),
            flag("fingerprint_aws"),
            artifact_block(),
            block("pressure", {whole("memory_mb"), whole("disk_mb")}),
            block("drain_on_shutdown",
                  {duration("deadline"), flag("force"), flag("ignore_system_jobs")}),
            block("reserved", {whole("cpu"), whole("memory"), whole("disk"), text("reserved_ports"),
                               text("cores")})},
           "no_host_uuid network_speed disk_free_mb cpu_disable_dmidecode client_min_port "
           "client_max_port cni_path cni_config_dir bridge_network_name bridge_network_subnet "
           "bridge_network_subnet_ipv6 bridge_network_hairpin_mode "
           "bind_wildcard_default_host_network fingerprint template "
           "alloc_mounts_dir nomad_service_discovery gc_parallel_destroys",
           "state_dir alloc_dir host_volumes_dir host_volume_plugin_dir "
           "common_plugin_dir host_network preferred_address_family users "
           "cgroup_parent node_max_allocs gc_volumes_on_node_gc log_file"));
}

Schema with_security_blocks(Schema schema) {
  const Schema sink{
      text("type"), text("format"),        text("delivery_guarantee"),  text("path"),
      text("mode"), whole("rotate_bytes"), duration("rotate_duration"), whole("rotate_max_files")};
  schema.insert(
      schema.end(),
      {flag("allow_unauthenticated_network_access"),
       // Roles are always checked, and the agent's order of ciphers always counts.
       block("tls",
             plus({flag("http"), flag("rpc"), text("ca_file"), text("cert_file"), text("key_file"),
                   flag("verify_https_client"), flag("verify_server_hostname"),
                   text("tls_min_version"), text("tls_cipher_suites")},
                  "tls_prefer_server_cipher_suites", "rpc_upgrade_mode")),
       block("acl", plus({flag("enabled"), duration("token_min_expiration_ttl"),
                          duration("token_max_expiration_ttl")},
                         "token_ttl policy_ttl role_ttl replication_token")),
       block("audit",
             {flag("enabled"), block_map("sink", sink).labelled(), anything("filter").not_yet()}),
       block("limits", {whole("http_max_conns"), whole("http_max_conns_per_client"),
                        whole("rpc_max_conns_per_client"), duration("https_handshake_timeout"),
                        duration("rpc_handshake_timeout"), duration("http_header_timeout"),
                        duration("http_body_timeout"), duration("http_write_timeout"),
                        whole("max_queued_writes")})});
  return schema;
}

// Metrics are always served, and never pushed.
Field telemetry_block() {
  return block("telemetry",
               plus({},
                    "prometheus_metrics publish_allocation_metrics publish_node_metrics "
                    "include_alloc_metadata_in_metrics allowed_metadata_keys_in_metrics "
                    "collection_interval in_memory_collection_interval in_memory_retention_period "
                    "disable_hostname use_node_name disable_dispatched_job_summary_metrics "
                    "disable_allocation_hook_metrics disable_quota_utilization_metrics "
                    "disable_rpc_rate_metrics_labels",
                    "statsite_address statsd_address datadog_address datadog_tags "
                    "circonus_api_token circonus_submission_url prefix_filter filter_default"));
}

const Schema& agent_schema() {
  static const Schema kSchema = with_json_keys_as_written(with_security_blocks(
      plus({text("name"), text("region"), text("datacenter"), text("data_dir"), text("bind_addr"),
            text("log_level"), flag("log_json"), telemetry_block(),
            block("ui", plus({flag("enabled")}, "consul vault label show_cli_hints",
                             "content_security_policy")),
            flag("leave_on_interrupt"), flag("leave_on_terminate"),
            block("ports", plus({whole("http"), whole("rpc")}, "serf")),
            block("addresses", plus({text("http"), text("rpc")}, "serf")),
            block("advertise", plus({text("http"), text("rpc")}, "serf")), server_block(),
            client_block(), block_map("plugin", {texts("args"), free_form("config")}).labelled()},
           "disable_update_check disable_anonymous_signature consul autopilot rpc plugin_dir "
           "enable_debug log_include_location reporting eventlog",
           "vault sentinel keyring log_file log_rotate_bytes log_rotate_duration "
           "log_rotate_max_files enable_syslog syslog_facility http_api_response_headers")));
  return kSchema;
}

// `vault { enabled = false }` and its like ask for nothing.
bool is_switched_off(std::string_view name, const Json& value) {
  if (name == "vault") return !flag_at(value, "enabled");
  return is_zero(value) && !value.is_number();
}

void sort_out(const Json& block, const Schema& schema, const std::string& prefix,
              const model::Place& place, Strings& meaningless) {
  for (const Field& field : schema) {
    const Json& value = at(block, field.key);
    if (value.is_null()) continue;
    if (field.refusal.empty()) {
      if (field.shape == Shape::kBlock)
        sort_out(value, field.fields, prefix + field.name + ".", place.at(field.name), meaningless);
    } else if (field.refusal == kMeaningless || is_switched_off(field.name, value)) {
      meaningless.push_back(prefix + field.name);
    } else {
      place.at(field.name).report(field.refusal);
    }
  }
}

void check_options(const Json& client, const model::Place& place, Strings& meaningless) {
  static const Strings kUsed{"driver.allowlist", "driver.denylist", "driver.raw_exec.enable",
                             "env.denylist",     "user.denylist",   "user.checked_drivers"};
  for (const auto& option : fields_at(client, "options")) {
    const std::string_view key = option.key();
    if (std::ranges::count(kUsed, key) > 0) continue;
    place.require(!key.starts_with("user."), key, "{} is not supported yet", key);
    place.require(!key.starts_with("docker."), key,
                  R"({} is not supported: set it in plugin "docker")", key);
    meaningless.push_back(fmt::format("client.options[{}]", quote(key)));
  }
}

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
    json = decoder.body(hcl::parse_file(source, hcl::Dialect::kLegacy), agent_schema(), {&budget});
  } catch (const hcl::Diagnostic& diagnostic) {
    return invalid("{}", diagnostic.render());
  }
  Strings meaningless;
  model::Problems problems;
  const model::Place place(problems);
  sort_out(json, agent_schema(), "", place, meaningless);
  Json plugins = read_plugins(json, place, meaningless);
  json.get_object()["plugins"] = std::move(plugins);
  check_options(at(json, "client"), place.at("client").at("options"), meaningless);
  Json server = at(json, "server");
  json.get_object()["cluster"] = std::move(server);
  if (const Status read = reflect::read<reflect::Keys::kMember>(json, config); !read)
    place.report(read.error().message);
  check_port(config.ports.http, "http", place.at("ports"));
  check_port(config.ports.rpc.value_or(kDefaultRpcPort), "rpc", place.at("ports"));
  check_server(config, place.at("server"));
  check_client(config.client, place.at("client"));
  check_storage(config.client, place.at("client"));
  check_security(config, place);
  if (problems.empty()) return meaningless;
  return invalid("{}", describe(problems, decoder.take_places(), source));
}

}  // namespace drover::formats
