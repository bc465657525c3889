#include "formats/job_schema.h"
#include "model/features.h"

namespace drover::formats {
namespace {

Field check_restart_block() {
  return block("check_restart", {whole("limit"), duration("grace"), flag("ignore_warnings")});
}

Field check_blocks() {
  return blocks("check", {text("name"),
                          text("type"),
                          text("command"),
                          texts("args"),
                          text("path"),
                          text("protocol"),
                          text("method"),
                          text("body"),
                          texts_map("header"),
                          text("port").as("PortLabel"),
                          text("address_mode"),
                          flag("expose").not_yet(),
                          duration("interval"),
                          duration("timeout"),
                          text("initial_status"),
                          text("notes"),
                          text("task").as("TaskName"),
                          text("on_update"),
                          text("tls_server_name").as("TLSServerName"),
                          flag("tls_skip_verify").as("TLSSkipVerify"),
                          text("grpc_service").needs(model::kChecksGrpc),
                          flag("grpc_use_tls").needs(model::kChecksGrpc),
                          whole("success_before_passing"),
                          whole("failures_before_critical"),
                          whole("failures_before_warning"),
                          check_restart_block()});
}

Field upstream_blocks() {
  return blocks("upstreams",
                {text("destination_name"), text("destination_namespace"), text("destination_peer"),
                 text("destination_partition"), text("destination_type"), text("datacenter"),
                 text("local_bind_address"), whole("local_bind_port"),
                 text("local_bind_socket_path"), text("local_bind_socket_mode"),
                 block("mesh_gateway", {text("mode")}), free_form("config")})
      .as("Upstreams");
}

Field sidecar_service_block() {
  const Field transparent =
      block("transparent_proxy", {text("uid").as("UID"), whole("outbound_port"),
                                  texts("exclude_inbound_ports"), wholes("exclude_outbound_ports"),
                                  texts("exclude_outbound_cidrs").as("ExcludeOutboundCIDRs"),
                                  texts("exclude_uids").as("ExcludeUIDs"), flag("no_dns")});
  const Field expose =
      block("expose", {blocks("path", {text("path"), text("protocol"), whole("local_path_port"),
                                       text("listener_port")})});
  return block("sidecar_service",
               {texts("tags"), text("port"), text_map("meta"),
                flag("disable_default_tcp_check").as("DisableDefaultTCPCheck"),
                block("proxy", {text("local_service_address"), whole("local_service_port"),
                                upstream_blocks(), expose, transparent, free_form("config")})});
}

Field sidecar_task_block() {
  return block(
      "sidecar_task",
      {text("name"), text("driver"), text("user"), free_form("config"), text_map("env"),
       text_map("meta"), resources_block(), logs_block(), duration("kill_timeout").or_else(5s),
       text("kill_signal"), duration("shutdown_delay"), identity_blocks(), volume_mount_blocks()});
}

Field tls_block() {
  return block("tls", {flag("enabled"), text("tls_min_version").as("TLSMinVersion"),
                       text("tls_max_version").as("TLSMaxVersion"), texts("cipher_suites"),
                       block("sds", {text("cluster_name"), text("cert_resource")}).as("SDS")})
      .as("TLS");
}

Field ingress_block() {
  const Schema headers{text_map("add"), text_map("set"), texts("remove")};
  const Field services = blocks(
      "service", {text("name"), texts("hosts"), tls_block(), block("request_headers", headers),
                  block("response_headers", headers), whole("max_connections"),
                  whole("max_pending_requests"), whole("max_concurrent_requests")});
  return block("ingress",
               {tls_block(),
                blocks("listener", {whole("port"), text("protocol").or_else("tcp"), services})});
}

Field gateway_block() {
  const Field proxy =
      block("proxy",
            {duration("connect_timeout").or_else(5s), flag("envoy_gateway_bind_tagged_addresses"),
             flag("envoy_gateway_no_default_bind"), text("envoy_dns_discovery_type"),
             block_map("envoy_gateway_bind_addresses", {text("address"), whole("port")})
                 .as("EnvoyGatewayBindAddresses")
                 .labelled(),
             free_form("config")});
  const Field terminating =
      block("terminating",
            {blocks("service", {text("name"), text("ca_file").as("CAFile"), text("cert_file"),
                                text("key_file"), text("sni").as("SNI")})});
  return block("gateway", {proxy, ingress_block(), terminating, block("mesh", {})});
}

}  // namespace

Field service_blocks() {
  return blocks("service",
                {text("name"),
                 text("provider").or_else("consul"),
                 text("cluster").or_else("default"),
                 text("kind").not_yet(),
                 text("port").as("PortLabel"),
                 text("address"),
                 text("address_mode").or_else("auto"),
                 text("task").as("TaskName"),
                 texts("tags"),
                 texts("canary_tags"),
                 flag("enable_tag_override"),
                 text_map("meta"),
                 text_map("canary_meta"),
                 text_map("tagged_addresses").needs(model::kMakesNetworks),
                 text("on_update").or_else("require_healthy"),
                 check_blocks(),
                 check_restart_block(),
                 block("weights", {whole("passing").or_else(1), whole("warning").or_else(1)})
                     .needs(model::kMakesNetworks),
                 block("identity", identity_blocks().fields).needs(model::kKeepsCredentials),
                 block("connect", {flag("native"), sidecar_service_block(), sidecar_task_block(),
                                   gateway_block()})
                     .not_yet()});
}

}  // namespace drover::formats
