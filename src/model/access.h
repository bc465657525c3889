#pragma once

// What Nomad's ACL policies mean.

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
  kNode,  // These three have one subject, the empty text.
  kAgent,
  kOperator,
};

std::string variable_subject(std::string_view namespace_name, std::string_view path);

// One block of a policy.
struct Rule {
  Domain domain = Domain::kNamespace;
  std::string pattern;  // Of subjects. Each `*` matches any text.
  Strings grants;       // Capabilities, and the block's `policy` as in "policy:read".
};

// All that a rule of this domain can grant.
Strings grants_in(Domain domain);

// What one caller may do.
class Access {
 public:
  static Access to_everything();
  // They are shared and not copied, since a token may have very many.
  void add(std::shared_ptr<const std::vector<Rule>> rules);

  [[nodiscard]] bool is_management() const { return is_management_; }
  // Only the rules whose pattern fits the subject most closely count, and among those "deny" wins.
  [[nodiscard]] bool allows(Domain domain, std::string_view subject,
                            std::string_view capability) const;
  [[nodiscard]] bool allows_anything(Domain domain, std::string_view subject) const;
  [[nodiscard]] bool allows_somewhere(Domain domain, std::string_view capability) const;
  [[nodiscard]] bool allows_everywhere(Domain domain, std::string_view capability) const;
  // Those that some rule names outright, with no wildcard.
  [[nodiscard]] Strings subjects_named(Domain domain) const;

 private:
  using Capabilities = std::set<std::string_view>;

  // Of the rules that fit most closely. It may have "deny".
  [[nodiscard]] const Capabilities& granted(Domain domain, std::string_view subject) const;
  [[nodiscard]] bool is_denied(Domain domain, std::string_view subject) const;
  void for_each_rule(Domain domain, const std::function<void(const Rule&)>& visit) const;

  bool is_management_ = false;
  std::vector<std::shared_ptr<const std::vector<Rule>>> policies_;
  // A list asks about the same few again and again.
  mutable std::map<std::pair<Domain, std::string>, Capabilities> granted_;
};

}  // namespace drover::model
