#include "formats/agent_schema.h"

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
      plus(
          {flag("enabled"),
           whole("bootstrap_expect"),
           duration("min_heartbeat_ttl").nonzero(),
           duration("heartbeat_grace"),
           duration("job_gc_interval").nonzero(),
           duration("job_gc_threshold"),
           duration("eval_gc_threshold"),
           duration("batch_eval_gc_threshold"),
           duration("node_gc_threshold"),
           duration("deployment_gc_threshold"),
           duration("acl_token_gc_threshold"),
           duration("root_key_rotation_threshold").nonzero(),
           duration("root_key_gc_threshold"),
           text("oidc_issuer"),
           block("etcd", {texts("endpoints").required(), text("prefix"), text("ca_file"),
                          text("cert_file"), text("key_file"), duration("lease_ttl")}),
           text("variables_key_file"),
           text("data_dir"),
           whole("event_buffer_size"),
           text("cluster_network_subnet"),
           whole("cluster_network_port").nonzero(),
           scheduler_block(),
           block_map("priority_class", {whole("priority").required()}).labelled(),
           block("eviction", {anything("rate"), anything("secondary_rate"),
                              anything("unhealthy_zone_threshold"), whole("large_zone_size")})},
          "num_schedulers enabled_schedulers raft_protocol raft_multiplier raft_boltdb "
          "raft_logstore raft_snapshot_threshold raft_snapshot_interval raft_trailing_logs "
          "rejoin_after_leave encrypt non_voting_server redundancy_zone upgrade_version "
          "license_path max_heartbeats_per_second failover_heartbeat_ttl plan_rejection_tracker "
          "start_timeout deploy_query_rate_limit search authoritative_region enable_event_broker "
          "server_join retry_join start_join retry_interval retry_max csi_volume_claim_gc_interval "
          "csi_volume_claim_gc_threshold csi_plugin_gc_threshold root_key_gc_interval",
          "job_max_priority job_default_priority job_max_count "
          "job_max_source_size job_tracked_versions client_introduction"));
}

Field artifact_block() {
  return block("artifact",
               plus({duration("http_read_timeout"), duration("git_timeout"), text("http_max_size"),
                     text("decompression_size_limit"), whole("decompression_file_count_limit"),
                     flag("allow_link_local"), flag("allow_local_files"), duration("s3_timeout"),
                     duration("gcs_timeout"), text("set_environment_variables")},
                    "hg_timeout disable_artifact_inspection "
                    "disable_filesystem_isolation filesystem_isolation_extra_paths"));
}

Field client_block() {
  return block(
      "client",
      plus(
          {flag("enabled"),
           texts("servers"),
           block("server_join", plus({texts("retry_join"), whole("retry_max"),
                                      duration("retry_interval").nonzero()},
                                     "start_join")),
           text("alloc_dir"),
           text("state_dir"),
           text("preferred_address_family"),
           block(
               "template",
               plus({texts("function_denylist"), texts("function_blacklist")},
                    "disable_file_sandbox max_stale wait wait_bounds block_query_wait consul_retry "
                    "vault_retry nomad_retry use_client_consul_token")),
           text("node_class"),
           text("node_pool"),
           text("network_interface"),
           text_map("meta"),
           text_map("options"),
           whole("cpu_total_compute").nonzero(),
           whole("memory_total_mb").nonzero(),
           whole("disk_total_mb").nonzero(),
           whole("min_dynamic_port").nonzero(),
           whole("max_dynamic_port").nonzero(),
           text("reservable_cores"),
           duration("max_kill_timeout"),
           duration("gc_interval").nonzero(),
           whole("gc_max_allocs"),
           anything("gc_disk_usage_threshold"),
           anything("gc_inode_usage_threshold"),
           block_map("taint", {text("value"), text("effect").required()}).labelled("key"),
           block_map("host_volume", {text("path").required(), flag("read_only")}).labelled(),
           block_map("host_network", {text("cidr"), text("interface"), text("reserved_ports")})
               .labelled(),
           flag("bind_wildcard_default_host_network"),
           text("bridge_network_name"),
           text("bridge_network_subnet"),
           text("bridge_network_subnet_ipv6"),
           flag("bridge_network_hairpin_mode"),
           text("cni_path"),
           text("cni_config_dir"),
           duration("cni_timeout").nonzero(),
           text_map("chroot_env"),
           flag("disable_remote_exec"),
           flag("fingerprint_aws"),
           text("termination_notices"),
           artifact_block(),
           block("pressure", {whole("memory_mb"), whole("disk_mb")}),
           block("drain_on_shutdown",
                 {duration("deadline"), flag("force"), flag("ignore_system_jobs")}),
           block("reserved", {whole("cpu").nonzero(), whole("memory").nonzero(),
                              whole("disk").nonzero(), text("reserved_ports"), text("cores")})},
          "no_host_uuid network_speed disk_free_mb cpu_disable_dmidecode client_min_port "
          "client_max_port fingerprint stats alloc_mounts_dir "
          "nomad_service_discovery gc_parallel_destroys host_volumes_dir host_volume_plugin_dir "
          "common_plugin_dir users gc_volumes_on_node_gc",
          "cgroup_parent node_max_allocs log_file"));
}

Schema with_security_blocks(Schema schema) {
  const Schema sink{
      text("type"), text("format"),        text("delivery_guarantee"),  text("path"),
      text("mode"), whole("rotate_bytes"), duration("rotate_duration"), whole("rotate_max_files")};
  schema.insert(
      schema.end(),
      {flag("allow_unauthenticated_network_access"),
       // Certificate roles are always checked, and the agent's cipher order is always preferred, so
       // those settings change nothing.
       block("tls",
             plus({flag("http"), flag("rpc"), text("ca_file"), text("cert_file"), text("key_file"),
                   text("crl_file"), flag("verify_https_client"), flag("verify_server_hostname"),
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

Field telemetry_block() {
  return block(
      "telemetry",
      plus({flag("prometheus_metrics"), flag("publish_allocation_metrics"),
            flag("publish_node_metrics"), flag("include_alloc_metadata_in_metrics"),
            texts("allowed_metadata_keys_in_metrics"), duration("collection_interval").nonzero(),
            flag("disable_hostname"), flag("use_node_name"),
            flag("disable_dispatched_job_summary_metrics"), text("statsite_address"),
            text("statsd_address"), text("datadog_address"), texts("datadog_tags"),
            texts("prefix_filter"), flag("filter_default")},
           "in_memory_collection_interval in_memory_retention_period "
           "disable_allocation_hook_metrics disable_quota_utilization_metrics "
           "disable_rpc_rate_metrics_labels",
           "circonus_api_token circonus_api_app circonus_api_url circonus_submission_url "
           "circonus_submission_interval circonus_check_id circonus_check_instance_id "
           "circonus_check_force_metric_activation circonus_check_search_tag circonus_check_tags "
           "circonus_check_display_name circonus_broker_id circonus_broker_select_tag"));
}

Field vault_blocks() {
  return blocks(
      "vault",
      plus({text("name"), flag("enabled"), text("address"), text("namespace"),
            text("jwt_auth_backend_path"), text("create_from_role"), text("ca_file"),
            text("ca_path"), text("cert_file"), text("key_file"), text("tls_server_name"),
            flag("tls_skip_verify"),
            block("default_identity", {texts("aud"), duration("ttl"), flag("env"), flag("file"),
                                       text("filepath"), text_map("extra_claims").or_argument()})},
           "token allow_unauthenticated task_token_ttl"));
}

// A key that is empty or false asks for nothing.
bool is_switched_off(const Json& value) { return is_zero(value) && !value.is_number(); }

void sort_out(const Json& block, const Schema& schema, const std::string& prefix,
              const model::Place& place, Strings& meaningless) {
  for (const Field& field : schema) {
    const Json& value = at(block, field.key);
    if (value.is_null()) continue;
    if (field.refusal.empty()) {
      if (field.shape == Shape::kBlock)
        sort_out(value, field.fields, prefix + field.name + ".", place.at(field.name), meaningless);
      if (field.shape != Shape::kBlockList) continue;
      for (const Json& item : items_of(value))
        sort_out(item, field.fields, prefix + field.name + ".", place.at(field.name), meaningless);
    } else if (field.refusal == kMeaningless || is_switched_off(value)) {
      meaningless.push_back(prefix + field.name);
    } else {
      place.at(field.name).report(field.refusal);
    }
  }
}

}  // namespace

const Schema& agent_schema() {
  static const Schema kSchema = with_json_keys_as_written(with_security_blocks(
      plus({text("name"),
            text("region"),
            text("datacenter"),
            text("data_dir"),
            text("bind_addr"),
            text("log_level"),
            flag("log_json"),
            text("log_file"),
            whole("log_rotate_bytes"),
            duration("log_rotate_duration").nonzero(),
            whole("log_rotate_max_files"),
            flag("enable_syslog"),
            text("syslog_facility"),
            text_map("http_api_response_headers"),
            telemetry_block(),
            block("ui", plus({flag("enabled")}, "consul vault label show_cli_hints",
                             "content_security_policy")),
            flag("leave_on_interrupt"),
            flag("leave_on_terminate"),
            block("ports", plus({whole("http").nonzero(), whole("rpc").nonzero()}, "serf")),
            block("addresses", plus({text("http"), text("rpc")}, "serf")),
            block("advertise", plus({text("http"), text("rpc")}, "serf")),
            server_block(),
            client_block(),
            vault_blocks(),
            block_map("plugin", {texts("args"), free_form("config")}).labelled()},
           "disable_update_check disable_anonymous_signature consul autopilot rpc plugin_dir "
           "enable_debug log_include_location reporting eventlog",
           "sentinel keyring")));
  return kSchema;
}

Strings sort_out_settings(const Json& agent, const model::Place& place) {
  Strings meaningless;
  sort_out(agent, agent_schema(), "", place, meaningless);

  return meaningless;
}

}  // namespace drover::formats
