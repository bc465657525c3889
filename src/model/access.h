#pragma once

// Decides what a caller may do, with the semantics of Nomad's ACL policies.

#include <functional>
#include <memory>
#include <set>

#include "base/result.h"
#include "base/text.h"

namespace drover::model {

enum class Domain : std::uint8_t {
  kNamespace,
  kVariables,  // Its subjects are made by variable_subject().
  kNodePool,
  kHostVolume,
  kNode,  // kNode, kAgent and kOperator each have one subject, the empty string.
  kAgent,
  kOperator,
};

std::string variable_subject(std::string_view namespace_name, std::string_view path);

// One block of a policy.
struct Rule {
  Domain domain = Domain::kNamespace;
  std::string pattern;  // Matched against subjects. Each `*` matches any text.
  Strings grants;       // Capabilities, and the block's `policy` as in "policy:read".
};

// All that a rule of this domain can grant.
Strings grants_in(Domain domain);

// What one caller may do.
class Access {
 public:
  static Access to_everything();
  // Adds a policy's rules. They are shared, not copied, since a token may have very many.
  void add(std::shared_ptr<const std::vector<Rule>> rules);

  [[nodiscard]] bool is_management() const { return is_management_; }
  // Only the rules whose pattern fits the subject most closely count, and among those "deny" wins.
  [[nodiscard]] bool allows(Domain domain, std::string_view subject,
                            std::string_view capability) const;
  [[nodiscard]] bool is_denied(Domain domain, std::string_view subject) const;
  [[nodiscard]] bool allows_anything(Domain domain, std::string_view subject) const;
  [[nodiscard]] bool allows_somewhere(Domain domain, std::string_view capability) const;
  [[nodiscard]] bool allows_everywhere(Domain domain, std::string_view capability) const;
  // The subjects that some rule names literally, with no wildcard.
  [[nodiscard]] Strings subjects_named(Domain domain) const;

 private:
  using Capabilities = std::set<std::string_view>;

  // The capabilities of the rules that match most closely. The set may contain "deny".
  [[nodiscard]] const Capabilities& granted(Domain domain, std::string_view subject) const;

  void for_each_rule(Domain domain, const std::function<void(const Rule&)>& visit) const;

  bool is_management_ = false;
  std::vector<std::shared_ptr<const std::vector<Rule>>> policies_;
  // Caches granted(), since a list request checks the same few subjects repeatedly.
  mutable std::map<std::pair<Domain, std::string>, Capabilities> granted_;
};

}  // namespace drover::model
