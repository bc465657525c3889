#include "model/access.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <unordered_set>

namespace drover::model {
namespace {

// Maps each grant to the grants that it implies. The empty key lists the remaining grants.
const StringMap& implications_in(Domain domain) {
  static const StringMap kSwitch{
      {"policy:deny", "deny"}, {"policy:read", "read"}, {"policy:write", "read write"}};
  static const std::map<Domain, StringMap> kTables{
      {Domain::kNamespace,
       {{"policy:deny", "deny"},
        {"policy:read",
         "list-jobs parse-job read-job list-scaling-policies read-scaling-policy csi-list-volume "
         "csi-read-volume host-volume-read"},
        {"policy:scale", "list-scaling-policies read-scaling-policy read-job scale-job"},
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

// The grants that `grant` implies, including itself.
const std::set<std::string, std::less<>>& implied_by(Domain domain, const std::string& grant) {
  using Implied = std::set<std::string, std::less<>>;
  static const auto kAll = [] {
    std::array<std::map<std::string, Implied>, static_cast<std::size_t>(Domain::kOperator) + 1> all;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto each = static_cast<Domain>(i);
      for (const std::string& name : grants_in(each))
        add_with_implied(implications_in(each), name, all.at(i)[name]);
    }
    return all;
  }();
  static const Implied kNone;
  const Implied* implied = lookup(kAll.at(static_cast<std::size_t>(domain)), grant);
  return implied == nullptr ? kNone : *implied;
}

bool gives(const Rule& rule, std::string_view capability) {
  return std::ranges::any_of(rule.grants, [&](const std::string& grant) {
    return implied_by(rule.domain, grant).contains(capability);
  });
}

bool fits(const std::string& pattern, const std::string& subject) {
  const std::size_t star = pattern.find('*');
  if (star == std::string::npos) return pattern == subject;
  return subject.starts_with(std::string_view(pattern).substr(0, star)) &&
         fnmatch(pattern.c_str(), subject.c_str(), FNM_NOESCAPE) == 0;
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

void Access::add(std::shared_ptr<const std::vector<Rule>> rules) {
  policies_.push_back(std::move(rules));
  granted_.clear();
}

void Access::for_each_rule(Domain domain, const std::function<void(const Rule&)>& visit) const {
  for (const auto& rules : policies_) {
    for (const Rule& rule : *rules) {
      if (rule.domain == domain) visit(rule);
    }
  }
}

const Access::Capabilities& Access::granted(Domain domain, std::string_view subject) const {
  const auto [entry, is_new] = granted_.try_emplace({domain, std::string(subject)});
  if (!is_new || contains(subject, {"\0", 1})) return entry->second;
  const std::string& name = entry->first.second;
  // The exact name wins, then the most letters, and then the first in the alphabet.
  const auto distance = [&](const std::string& pattern) {
    return std::tuple(pattern != name, -letters_in(pattern), std::string_view(pattern));
  };
  const std::string* closest = nullptr;
  for_each_rule(domain, [&](const Rule& rule) {
    if (!fits(rule.pattern, name) ||
        (closest != nullptr && distance(rule.pattern) > distance(*closest)))
      return;
    if (closest == nullptr || *closest != rule.pattern) entry->second.clear();
    closest = &rule.pattern;
    for (const std::string& grant : rule.grants)
      entry->second.insert(implied_by(domain, grant).begin(), implied_by(domain, grant).end());
  });
  return entry->second;
}

// A namespace's "deny" covers its variables too, whatever other rule grants those.
bool Access::is_denied(Domain domain, std::string_view subject) const {
  return granted(domain, subject).contains("deny") ||
         (domain == Domain::kVariables &&
          is_denied(Domain::kNamespace, subject.substr(0, subject.find('\n'))));
}

bool Access::allows(Domain domain, std::string_view subject, std::string_view capability) const {
  return is_management_ ||
         (!is_denied(domain, subject) && granted(domain, subject).contains(capability));
}

bool Access::allows_anything(Domain domain, std::string_view subject) const {
  return is_management_ || (!is_denied(domain, subject) && !granted(domain, subject).empty());
}

bool Access::allows_somewhere(Domain domain, std::string_view capability) const {
  if (is_management_) return true;
  std::unordered_set<std::string_view> denied;
  for_each_rule(domain, [&](const Rule& rule) {
    if (gives(rule, "deny")) denied.insert(rule.pattern);
  });
  bool is_allowed = false;
  for_each_rule(domain, [&](const Rule& rule) {
    is_allowed = is_allowed || (gives(rule, capability) && !denied.contains(rule.pattern));
  });
  return is_allowed;
}

bool Access::allows_everywhere(Domain domain, std::string_view capability) const {
  bool has_exception = false;
  bool has_catch_all = false;
  for_each_rule(domain, [&](const Rule& rule) {
    has_exception = has_exception || !gives(rule, capability) || gives(rule, "deny");
    has_catch_all = has_catch_all || rule.pattern == "*";
  });
  return is_management_ || (has_catch_all && !has_exception);
}

Strings Access::subjects_named(Domain domain) const {
  Strings names;
  for_each_rule(domain, [&](const Rule& rule) {
    if (!contains(rule.pattern, "*")) names.push_back(rule.pattern);
  });
  return names;
}

}  // namespace drover::model
