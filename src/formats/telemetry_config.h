#pragma once

#include <string>

#include "base/describe.h"
#include "base/text.h"
#include "base/time.h"

namespace drover::formats {

// The `telemetry` block.
struct TelemetryConfig {
  bool prometheus_metrics = false;
  bool publish_allocation_metrics = false;
  bool publish_node_metrics = false;
  bool include_alloc_metadata_in_metrics = false;
  Strings allowed_metadata_keys_in_metrics;
  Duration collection_interval = 1s;
  bool disable_hostname = false;
  bool use_node_name = false;
  bool disable_dispatched_job_summary_metrics = false;
  std::string statsite_address;
  std::string statsd_address;
  std::string datadog_address;
  Strings datadog_tags;
  Strings prefix_filter;
  bool filter_default = true;

  [[nodiscard]] bool has_sinks() const {
    return !statsite_address.empty() || !statsd_address.empty() || !datadog_address.empty();
  }
  // Whether it asks for metrics under Nomad's names.
  [[nodiscard]] bool is_on() const {
    return has_sinks() || prometheus_metrics || publish_allocation_metrics || publish_node_metrics;
  }
};
DESCRIBE(TelemetryConfig, prometheus_metrics, publish_allocation_metrics, publish_node_metrics,
         include_alloc_metadata_in_metrics, allowed_metadata_keys_in_metrics, collection_interval,
         disable_hostname, use_node_name, disable_dispatched_job_summary_metrics, statsite_address,
         statsd_address, datadog_address, datadog_tags, prefix_filter, filter_default)

}  // namespace drover::formats
