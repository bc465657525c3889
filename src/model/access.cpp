#include "model/access.h"

#include <fnmatch.h>

#include <algorithm>

namespace drover::model {
namespace {

// Each grant that brings others with it, and those others. The empty one lists the rest.
const StringMap& implications_in(Domain domain) {
  static const StringMap kSwitch{
      {"policy:deny", "deny"}, {"policy:read", "read"}, {"policy:write", "read write"}};
  static const std::map<Domain, StringMap> kTables{
      {Domain::kNamespace,
       {{"policy:deny", "deny"},
        {"policy:read",
         "list-jobs parse-job read-job list-scaling-policies read-scaling-policy csi-list-volume "
         "csi-read-volume host-volume-read"},
        {"policy:scale", "list-scaling-policies read-scaling-policy read-job-scaling scale-job"},
        {"policy:write",
         "policy:read submit-job dispatch-job read-fs alloc-exec alloc-lifecycle csi-mount-volume "
         "csi-write-volume submit-recommendation host-volume-create"},
        {"read-job", "read-job-scaling"},
        {"read-fs", "read-logs"},
        {"dispatch-job", "force-periodic-job"},
        {"purge-job", "deregister-job"},
        {"submit-job",
         "parse-job plan-job register-job revert-job purge-job evaluate-job scale-job stable-job "
         "tag-job-version force-periodic-job fail-deployment pause-deployment promote-deployment "
         "unblock-deployment cancel-deployment set-alloc-health-deployment gc-allocation "
         "pause-allocation delete-service-registration"},
        {"",
         "alloc-node-exec csi-register-plugin host-volume-register host-volume-write "
         "host-volume-delete sentinel-override"}}},
      {Domain::kVariables, {{"read", "list"}, {"write", "list"}, {"", "destroy deny"}}},
      {Domain::kNodePool,
       {{"policy:deny", "deny"}, {"policy:read", "read"}, {"policy:write", "read write delete"}}},
      {Domain::kHostVolume,
       {{"policy:deny", "deny"},
        {"policy:read", "mount-readonly"},
        {"policy:write", "mount-readwrite"},
        {"mount-readwrite", "mount-readonly"}}},
      {Domain::kOperator,
       {{"policy:deny", "deny"},
        {"policy:read", "read license-read keyring-read"},
        {"policy:write", "policy:read write snapshot-save keyring-rotate keyring-delete"}}}};
  const StringMap* table = lookup(kTables, domain);
  return table == nullptr ? kSwitch : *table;
}

void add_with_implied(const StringMap& implications, const std::string& grant, auto& capabilities) {
  const std::string* implied = lookup(implications, grant);
  if (!capabilities.insert(grant).second || implied == nullptr) return;
  for (const std::string& each : split(*implied, " "))
    add_with_implied(implications, each, capabilities);
}

std::ptrdiff_t letters_in(const std::string& pattern) {
  return std::ssize(pattern) - std::ranges::count(pattern, '*');
}

}  // namespace

std::string variable_subject(std::string_view namespace_name, std::string_view path) {
  return fmt::format("{}\n{}", namespace_name, path);
}

Strings grants_in(Domain domain) {
  std::set<std::string> all;
  for (const auto& [grant, implied] : implications_in(domain))
    add_with_implied(implications_in(domain), grant, all);
  all.erase("");
  return {all.begin(), all.end()};
}

Access Access::to_everything() {
  Access access;
  access.is_management_ = true;
  return access;
}

void Access::add(const Rule& rule) {
  Capabilities& capabilities = by_pattern_[rule.domain][rule.pattern];
  for (const std::string& grant : rule.grants)
    add_with_implied(implications_in(rule.domain), grant, capabilities);
}

const Access::Capabilities* Access::granted(Domain domain, std::string_view subject) const {
  const auto* rules = lookup(by_pattern_, domain);
  if (rules == nullptr || contains(subject, {"\0", 1})) return nullptr;
  auto closest = rules->find(subject);
  const bool is_exact = closest != rules->end();
  for (auto each = rules->begin(); each != rules->end() && !is_exact; ++each) {
    if (fnmatch(each->first.c_str(), std::string(subject).c_str(), FNM_NOESCAPE) == 0 &&
        (closest == rules->end() || letters_in(each->first) > letters_in(closest->first)))
      closest = each;
  }
  return closest == rules->end() || closest->second.contains("deny") ? nullptr : &closest->second;
}

bool Access::allows(Domain domain, std::string_view subject, std::string_view capability) const {
  const Capabilities* capabilities = granted(domain, subject);
  return is_management_ || (capabilities != nullptr && capabilities->contains(capability));
}

bool Access::allows_anything(Domain domain, std::string_view subject) const {
  const Capabilities* capabilities = granted(domain, subject);
  return is_management_ || (capabilities != nullptr && !capabilities->empty());
}

bool Access::allows_somewhere(Domain domain, std::string_view capability) const {
  const auto* rules = lookup(by_pattern_, domain);
  return is_management_ ||
         (rules != nullptr && std::ranges::any_of(*rules, [&](const auto& rule) {
            return rule.second.contains(capability) && !rule.second.contains("deny");
          }));
}

}  // namespace drover::model
