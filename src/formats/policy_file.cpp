#include "formats/policy_file.h"

#include <algorithm>

#include "formats/decode.h"
#include "lang/hcl/parse.h"
#include "model/problem.h"

namespace drover::formats {
namespace {

using model::Domain;

const Schema& policy_schema() {
  const auto rules = [](std::string_view name, Schema more = {}) {
    more.insert(more.end(), {text("policy"), texts("capabilities")});
    return blocks(name, std::move(more)).as(std::string(name));
  };
  static const Schema kSchema{
      rules("namespace", {block("variables", {rules("path").labelled()})}).labelled(),
      rules("node_pool").labelled(), rules("host_volume").labelled(), rules("node"), rules("agent"),
      rules("operator"),
      // Drover has none of these three, so there is nothing for them to allow.
      rules("quota"), rules("plugin"), rules("sentinel")};
  return kSchema;
}

// In a pattern, only `*` is special.
void check_pattern(const std::string& pattern, std::string_view marks, const model::Place& place) {
  place.require(
      !pattern.empty() &&
          std::ranges::all_of(pattern,
                              [&](unsigned char c) {
                                return std::isalnum(c) != 0 ||
                                       contains(marks, std::string(1, static_cast<char>(c)));
                              }),
      "", "the name {} may have only letters, digits and any of {}", quote(pattern), quote(marks));
}

model::Rule read_rule(Domain domain, std::string pattern, const Json& block,
                      const model::Place& place) {
  model::Rule rule{domain, std::move(pattern), {}};
  const auto grant = [&](std::string_view key, const std::string& mark, const std::string& name) {
    Strings known;
    for (const std::string& each : model::grants_in(domain)) {
      if (mark.empty() ? !contains(each, ":") : each.starts_with(mark))
        known.push_back(each.substr(mark.size()));
    }
    place.require(std::ranges::count(known, name) > 0, key, "invalid {} {}.{}",
                  mark.empty() ? "capability" : "policy", quote(name), did_you_mean(name, known));
    rule.grants.push_back(mark + name);
  };
  if (const std::string policy = text_at(block, "Policy"); !policy.empty())
    grant("policy", "policy:", policy);
  for (const Json& each : items_at(block, "Capabilities"))
    grant("capabilities", "", to_display_text(each));
  return rule;
}

void read_variables(const Json& scope, const model::Place& place, std::vector<model::Rule>& rules) {
  for (const Json& block : items_at(at(scope, "Variables"), "path")) {
    const std::string path = text_at(block, "Name");
    const model::Place here = place.at("variables").at(model::labelled_step("path", path));
    check_pattern(path, "*-_~/", here);
    here.require(!path.starts_with('/'), "", "a variable's path cannot start with a /");
    rules.push_back(read_rule(Domain::kVariables,
                              model::variable_subject(text_at(scope, "Name"), path), block, here));
  }
}

std::vector<model::Rule> read_rules(const Json& file, const model::Place& place) {
  std::vector<model::Rule> rules;
  for (const auto& [kind, domain] : {std::pair("namespace", Domain::kNamespace),
                                     {"node_pool", Domain::kNodePool},
                                     {"host_volume", Domain::kHostVolume}}) {
    for (const Json& block : items_at(file, kind)) {
      const std::string name = text_at(block, "Name");
      const model::Place here = place.at(model::labelled_step(kind, name));
      check_pattern(name, "*-_.", here);
      rules.push_back(read_rule(domain, name, block, here));
      read_variables(block, here, rules);
    }
  }
  for (const auto& [kind, domain] : {std::pair("node", Domain::kNode),
                                     {"agent", Domain::kAgent},
                                     {"operator", Domain::kOperator}}) {
    for (const Json& block : items_at(file, kind))
      rules.push_back(read_rule(domain, "", block, place.at(kind)));
  }
  return rules;
}

}  // namespace

Result<std::vector<model::Rule>> read_policy(std::string name, std::string_view content) {
  if (content.size() > kMaxPolicySize)
    return invalid("a policy has a limit of {} KiB", kMaxPolicySize >> 10U);
  const hcl::Source source(std::move(name), content);
  hcl::Budget budget;
  Decoder decoder(true);
  model::Problems problems;
  try {
    const Json file =
        decoder.body(hcl::parse_file(source, hcl::Dialect::kLegacy), policy_schema(), {&budget});
    std::vector<model::Rule> rules = read_rules(file, model::Place(problems));
    if (problems.empty()) return rules;
  } catch (const hcl::Diagnostic& diagnostic) {
    return invalid("{}", diagnostic.render());
  }
  return invalid("{}", describe(problems, decoder.take_places(), source));
}

}  // namespace drover::formats
