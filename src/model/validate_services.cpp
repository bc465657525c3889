#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "model/ranges.h"
#include "model/validate.h"

namespace drover::model {
namespace {

void require_one_of(const std::string& value, const Strings& known, std::string_view key,
                    const Place& place) {
  place.require(value.empty() || std::ranges::count(known, value) > 0, key,
                "{} must be one of {}, not {}", key, join(known, ", "), quote(value));
}

// Validates the fields that services and checks share.
void validate_target(const auto& block, const Group& group, const Place& place) {
  const std::string& label = block.port_label;
  const int number = parse_integer<int>(label).value_or(0);
  place.require(label.empty() || (number > 0 && number <= kHighestPort) ||
                    std::ranges::count(group.ports(), label, &Port::label) > 0,
                "port", "port label {} does not exist", quote(label));
  require_one_of(block.address_mode, {"auto", "host", "alloc", "alloc_ipv6", "driver"},
                 "address_mode", place);
  place.require(block.task_name.empty() || group.find_task(block.task_name) != nullptr, "task",
                "there is no task {} in this group", quote(block.task_name));
  require_one_of(block.on_update, {"require_healthy", "ignore_warnings", "ignore"}, "on_update",
                 place);
}

void validate_request(const Check& check, const Place& place) {
  static const RE2 kToken("[-!#$%&'*+.^_`|~0-9A-Za-z]+");
  place.require(!check.path.empty(), "path", "http type must have http path");
  place.require(!contains(split(check.path, "?")[0], "://"), "path",
                "http type must have relative http path");
  require_one_of(check.protocol, {"http", "https"}, "protocol", place);
  place.require(check.method.empty() || RE2::FullMatch(check.method, kToken), "method",
                "method {} is not valid", quote(check.method));
  for (const auto& [name, values] : check.header) {
    place.require(
        RE2::FullMatch(name, kToken) && join(values, "").find_first_of("\r\n") == std::string::npos,
        "header", "header {} needs a plain name, and no line break", quote(name));
  }
}

void validate_check(const Check& check, const Offer& offer, const Group& group,
                    const Place& place) {
  validate_target(check, group, place);
  place.require(
      check.type == "http" || check.type == "tcp" || check.type == "script" || check.type == "grpc",
      "type", "check type {} is not supported: only http, tcp, grpc and script are",
      quote(check.type));
  if (check.type == "http") validate_request(check, place);
  if (check.type == "script") {
    place.require(!check.command.empty(), "command", "script type must have a valid script path");
    place.require(!offer.host_of(check).empty(), "task",
                  "a script check of a group's service must name its task");
  } else {
    place.require(!check.port_label.empty() || !offer.service->port_label.empty(), "port",
                  "check requires a port but neither check nor service have a port");
  }
  for (const auto& [wait, key] :
       {std::pair(check.interval, "interval"), {check.timeout, "timeout"}}) {
    place.require(wait >= 1s && wait <= kLongestWait, key, "{} ({}) must be from 1s to {}", key,
                  format_duration(wait), format_duration(kLongestWait));
  }
  require_one_of(check.initial_status, {"passing", "warning", "critical"}, "initial_status", place);
  if (!check.check_restart) return;
  const Place restart = place.at("check_restart");
  restart.require(check.check_restart->limit >= 0, "limit", "limit must be 0 or more");
  validate_wait(check.check_restart->grace, "grace", "grace", restart);
}

void validate_service(const Offer& offer, const Group& group, const Place& place) {
  static const RE2 kName(R"((?:[a-zA-Z0-9]|\$\{[^}]+\})(?:(?:[-a-zA-Z0-9]|\$\{[^}]+\}){0,61})"
                         R"((?:[a-zA-Z0-9]|\$\{[^}]+\}))?)");
  const Service& service = *offer.service;
  place.require(RE2::FullMatch(service.name, kName), "name",
                "Service name must be valid per RFC 1123: up to 63 letters, digits and inner "
                "dashes, not {}",
                quote(service.name));
  require_one_of(service.provider, {"nomad", "consul"}, "provider", place);
  place.require(!service.identity || !service.identity->audience.empty(), "identity",
                "Service identity must provide at least one target aud value");
  place.require(service.cluster == "default", "cluster",
                "cluster {} is not supported: there is only the built-in catalog",
                quote(service.cluster));
  validate_target(service, group, place);
  const auto is_drivers = [](const auto& block) { return block.address_mode == "driver"; };
  place.require(!offer.task.empty() ||
                    (!is_drivers(service) && std::ranges::none_of(service.checks, is_drivers)),
                "address_mode", R"(only a task's service can have the address_mode "driver")");
  place.require(service.address.empty() || service.address_mode == "auto" ||
                    service.address_mode == "host" || service.address_mode.empty(),
                "address", R"(a service with an address must have the address_mode "auto")");
  for (std::size_t i = 0; i < service.checks.size(); ++i)
    validate_check(service.checks[i], offer, group, place.at(numbered_step("check", i)));
}

}  // namespace

void validate_services(const Group& group, const Place& place) {
  const std::vector<Offer> offers = group.offers();
  std::size_t checks = 0;
  for (const Offer& offer : offers) checks += offer.service->checks.size();
  if (offers.size() > kMaxServices || checks > kMaxChecks) {
    place.report(
        fmt::format("a group has a limit of {} services and {} checks", kMaxServices, kMaxChecks));
    return;
  }
  std::set<std::tuple<std::string, std::string, std::string, Strings>> seen;
  std::map<std::string, std::size_t> numbers;
  for (const Offer& offer : offers) {
    const Service& service = *offer.service;
    const Place here = (offer.task.empty() ? place : place.at(labelled_step("task", offer.task)))
                           .at(numbered_step("service", numbers[offer.task]++));
    here.require(seen.emplace(offer.task, service.name, service.port_label, service.tags).second,
                 "", "service {} is duplicate", quote(service.name));
    validate_service(offer, group, here);
  }
}

}  // namespace drover::model
