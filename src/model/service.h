#pragma once

// A job's `service` blocks and their checks.

#include <optional>

#include "base/describe.h"
#include "base/text.h"
#include "base/time.h"
#include "model/credentials.h"

namespace drover::model {

struct CheckRestart {
  int limit = 0;  // Consecutive failures that cause a restart. 0 never restarts.
  Duration grace{};
  bool ignore_warnings = false;
  bool operator==(const CheckRestart&) const = default;
};
DESCRIBE(CheckRestart, limit, grace, ignore_warnings)

struct Check {
  std::string name;
  std::string type;
  Duration interval{};
  Duration timeout{};
  std::string port_label;  // If empty, the service's port is used.
  std::string address_mode;
  std::string protocol;
  std::string method;
  std::string path;
  std::map<std::string, Strings, std::less<>> header;
  std::string body;
  std::string tls_server_name;
  bool tls_skip_verify = false;
  std::string task_name;
  std::string command;
  Strings args;
  std::string initial_status;
  int success_before_passing = 0;
  int failures_before_warning = 0;
  int failures_before_critical = 0;
  std::string on_update;
  std::optional<CheckRestart> check_restart;
  std::string notes;
  std::string grpc_service;
  bool grpc_use_tls = false;
  // These come from a pod's probes.
  Duration initial_delay{};
  // A startup check runs until it passes. The task's other checks begin only then.
  bool is_startup = false;
  bool operator==(const Check&) const = default;
};
DESCRIBE(Check, name, type, interval, timeout, port_label, address_mode, protocol, method, path,
         header, body, tls_server_name, tls_skip_verify, task_name, command, args, initial_status,
         success_before_passing, failures_before_warning, failures_before_critical, on_update,
         check_restart, notes, initial_delay, is_startup, grpc_service, grpc_use_tls)

struct Weights {
  int passing = 1;
  int warning = 1;
  bool operator==(const Weights&) const = default;
};
DESCRIBE(Weights, passing, warning)

struct Service {
  std::string name;
  std::string provider;  // The built-in catalog serves both providers.
  std::string cluster;
  std::string port_label;  // A port's label or number.
  std::string address;     // If empty, `address_mode` chooses one.
  std::string address_mode;
  std::string task_name;
  Strings tags;
  Strings canary_tags;
  bool enable_tag_override = false;
  StringMap meta;
  StringMap canary_meta;
  std::string on_update;
  std::vector<Check> checks;
  StringMap tagged_addresses{};
  std::optional<Weights> weights{};
  std::optional<Identity> identity{};  // The built-in catalog needs no login, so none is signed.
  bool operator==(const Service&) const = default;
};
DESCRIBE(Service, name, provider, cluster, port_label, address, address_mode, task_name, tags,
         canary_tags, enable_tag_override, meta, canary_meta, on_update, checks, tagged_addresses,
         weights, identity)

}  // namespace drover::model
