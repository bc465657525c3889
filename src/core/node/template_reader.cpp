#include "core/node/template_reader.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/check.h"
#include "core/node/credentials/vault_api.h"
#include "core/node/secret_values.h"
#include "core/node/template_values.h"
#include "model/sets/job_set.h"

namespace drover::node {
namespace {

using gotemplate::Value;
using Kind = model::Query::Kind;

constexpr std::size_t kLongestServiceName = 256;

// The parts of "[TAG.]NAME[@PLACE][~NEAR][|FILTERS]".
struct ServiceQuery {
  std::string tag;
  std::string name;
  std::string place;
  std::string filters;

  static Result<ServiceQuery> parse(const std::string& text) {
    static const RE2 kForm(R"((?:([^|]+)\.)?([^.@|~?]+)(?:@([^|~]+))?(?:~[^|]+)?(?:\|(.*))?)");
    ServiceQuery query;
    if (!RE2::FullMatch(text, kForm, &query.tag, &query.name, &query.place, &query.filters))
      return invalid("{} is not of the form [TAG.]NAME[@DATACENTER][|FILTERS]", quote(text));
    if (query.name.size() > kLongestServiceName)
      return invalid("a service's name has a limit of {} bytes", kLongestServiceName);
    return query;
  }
  [[nodiscard]] bool fits_tags(const model::Listing& listing) const {
    return tag.empty() || std::ranges::count(listing.instance.tags, tag) > 0;
  }
};

const std::string& id_of_listing(const model::Listing& listing) { return listing.instance.id; }

}  // namespace

std::string describe(const model::Query& query) {
  switch (query.kind) {
    case Kind::kService: return "service " + quote(query.name);
    case Kind::kServices: return "the list of services";
    case Kind::kVariable:
    case Kind::kSharedVariable: return "variable " + quote(query.name);
    case Kind::kVariables:
    case Kind::kSharedVariables: return "the list of variables";
    case Kind::kIdentity: return "identity " + quote(query.name);
    case Kind::kVaultToken: return "its Vault token";
    case Kind::kSecret: return SecretRequest::in(query).label();
    case Kind::kMembers: return "the members of its job set";
    case Kind::kFile: return "file " + quote(query.name);
  }
  UNREACHABLE();
}

model::Query variable_query(const StartRun& order, std::string namespace_name, std::string path) {
  const model::Job& job = *order.job;
  const bool is_own =
      namespace_name == job.namespace_ &&
      model::may_read(job, *job.find_group(order.assignment.group), order.spec(), path);
  return {is_own ? Kind::kVariable : Kind::kSharedVariable, std::move(namespace_name),
          std::move(path), model::workload_of(job, order.assignment.group, order.task)};
}

Lack lack_in(const model::Answer& answer, const StartRun& order) {
  const model::Query& query = answer.query;
  if (query.kind == Kind::kSecret) return {answer.trouble, ""};
  if (query.is_credential()) return {describe(query) + ". " + answer.trouble, ""};
  if (!answer.is_denied)
    return {describe(query),
            model::remedy("var put -merge", {query.name, "KEY=VALUE"}, query.namespace_)};
  return {
      fmt::format("the right to read {} in the namespace {}, which a policy that is bound to "
                  "the job {} must give",
                  describe(query), quote(query.namespace_), quote(query.reader.job)),
      fmt::format("drover acl policy apply -namespace {} -job {} NAME FILE",
                  model::shell_word(order.job->namespace_), model::shell_word(query.reader.job))};
}

TemplateReader::TemplateReader(const StartRun& order, const model::Template& item,
                               const Answers& answers, const TemplateHost& host)
    : order_(order),
      job_(*order.job),
      group_(*job_.find_group(order.assignment.group)),
      task_(*group_.find_task(order.task)),
      item_(item),
      answers_(answers),
      host_(host) {}

const model::Answer& TemplateReader::ask(Kind kind, std::string name) {
  return ask({kind, job_.namespace_, std::move(name)});
}

const model::Answer& TemplateReader::ask(model::Query asked) {
  static const model::Answer kUnknown;
  const auto [place, is_new] = queries_.insert(std::move(asked));
  const model::Query& query = *place;
  const Answers::Entry* entry = answers_.find(query);
  is_unanswered_ = is_unanswered_ || entry == nullptr;
  if (entry != nullptr && entry->answer->is_too_large && is_whole())
    missing_ = fmt::format("{}, which exceeds the limit of {} MiB", describe(query),
                           model::kMaxAnswerSize >> 20U);
  has_secrets_ =
      has_secrets_ || (entry != nullptr &&
                       (query.kind == Kind::kSecret ||
                        ((query.kind == Kind::kVariable || query.kind == Kind::kSharedVariable) &&
                         !entry->answer->variables.empty())));
  if (is_new && entry != nullptr) secrets_.add(*entry->answer);
  return entry == nullptr ? kUnknown : *entry->answer;
}

void TemplateReader::add_secrets(const Secrets& secrets) {
  has_secrets_ = has_secrets_ || !secrets.empty();
  secrets_.add(secrets);
}

void TemplateReader::miss(std::string_view what, const std::string& path, const std::string& item) {
  if (!is_whole()) return;
  missing_ = what;
  remedy_ = model::remedy("var put -merge", {path, item + "=VALUE"}, job_.namespace_);
}

void TemplateReader::miss(const model::Answer& answer) {
  if (!is_whole()) return;
  Lack lack = lack_in(answer, order_);
  missing_ = std::move(lack.what);
  remedy_ = std::move(lack.remedy);
}

std::string TemplateReader::without_secrets(const std::string& error) const {
  static const RE2 kPlace(R"(^(line \d+(?:: error calling \w+)?))");
  // A field's name comes from the template's own text.
  static const RE2 kNoField(R"(line \d+: can't evaluate field \w+ in type [\w {}*.\[\]]+)");
  if (!has_secrets_ || has_refused_ || RE2::FullMatch(error, kNoField))
    return secrets_.hide_in(error);
  std::string place;
  RE2::PartialMatch(error, kPlace, &place);
  return fmt::format(
      "{}: {}. The rest is left out, since the template has read a variable, a secret or a file",
      place, contains(error, "limit") ? "it exceeds a limit" : "it fails");
}

Result<Value> TemplateReader::call(std::string_view function, Arguments arguments) {
  Result<Value> result = dispatch(function, arguments);
  has_refused_ = !result;
  return result;
}

Result<Value> TemplateReader::dispatch(std::string_view function, Arguments arguments) {
  if (queries_.size() >= model::kMaxQueries)
    return invalid("it reads more than the limit of {} services and variables", model::kMaxQueries);
  if (function == "jobSetHosts") return hosts();
  if (function == "nomadService") return nomad_service(arguments);
  if (function == "service") return consul_service(arguments);
  if (function.starts_with("secret") || function == "pkiCert") return secret(function, arguments);
  const std::string name = arguments.empty() ? "" : arguments[0].string();
  if (function.ends_with("ervices")) return services(function == "nomadServices", name);
  if (function == "file") return file(name);
  if (function.starts_with("nomadVarList")) return variables(name, function.ends_with("Safe"));
  if (function.starts_with("key")) {
    const std::optional<std::string> value = name.empty() ? std::nullopt : key(name);
    if (function == "keyExists") return value.has_value();
    if (!value && function == "key" && !name.empty())
      miss("key " + quote(name), model::variables_path(job_), name);
    return value.value_or("").empty() && arguments.size() > 1 ? arguments[1].string()
                                                              : value.value_or("");
  }
  return variable(function, name);
}

Result<Value> TemplateReader::variable(std::string_view function, const std::string& name) {
  if (name.empty()) return function == "nomadVarExists" ? Value(false) : Value();
  const auto [namespace_name, path] = TRY(name_of_variable(name));
  const model::Answer& answer = ask(variable_query(order_, namespace_name, path));
  const bool exists = !answer.variables.empty();
  if (function == "nomadVarExists" && !answer.is_denied) return exists;
  if (!exists) miss(answer);
  return exists ? items_value(answer.variables[0]) : Value();
}

Result<Value> TemplateReader::secret(std::string_view function, Arguments arguments) {
  if (!task_.vault) return invalid("the task has no vault block, and so no token to read with");
  const bool is_list = function == "secrets";
  if (is_list && arguments[0].string().empty()) return secret_names_value({});
  if (arguments.empty()) return Value();
  Strings pairs;
  for (const Value& pair : arguments.subspan(1)) pairs.push_back(pair.string());
  SecretRequest request = TRY(SecretRequest::of(arguments[0].string(), pairs));
  if (is_list) request.verb = SecretRequest::Verb::kList;
  if (function == "pkiCert") request.verb = SecretRequest::Verb::kWrite;
  // While an earlier value is unknown the path may be wrong, and a read can make a credential.
  if (!is_whole()) return is_list ? secret_names_value({}) : Value();
  const model::Answer& answer = ask(request.query());
  if (!answer.trouble.empty()) miss(answer);
  const Json json = parse_json(answer.text).value_or(Json());
  if (is_list) return secret_names_value(json);
  return function == "secret" || json.is_null() ? secret_value(json) : certificate_value(json);
}

// brake: a restart takes an instance out of service, which would restart its peers in turn.
bool TemplateReader::is_restarted_with(const model::Listing& listing) const {
  return item_.change_mode == "restart" && listing.job == job_.id && listing.group == group_.name;
}

// brake: a template that restarts its task also keeps an instance that is only restarting, or two
// tasks that read each other would restart for ever.
std::vector<model::Listing> TemplateReader::registered(Kind kind, const std::string& name) {
  using enum model::Registration;
  std::vector<model::Listing> listings = ask(kind, name).listings;
  std::erase_if(listings, [&](const model::Listing& listing) {
    const model::Registration state = listing.instance.registration;
    return state != kRegistered && !is_restarted_with(listing) &&
           (state != kRestarting || item_.change_mode != "restart");
  });
  return listings;
}

// Those of the job's namespace, and the shared ones of all others.
std::vector<model::Listing> TemplateReader::in_any_namespace(Kind kind, const std::string& name) {
  std::vector<model::Listing> listings = ask(kind, name).listings;
  std::set<std::string> known;
  for (model::Listing& listing : listings) {
    listing.instance.is_ready = listing.instance.is_ready || is_restarted_with(listing);
    if (kind == Kind::kService) known.insert(listing.instance.id);
  }
  std::ranges::copy_if(
      ask({kind, std::string(model::kSharedCatalog), name}).listings, std::back_inserter(listings),
      [&](const model::Listing& each) { return !known.contains(each.instance.id); });
  return listings;
}

Result<Value> TemplateReader::nomad_service(Arguments arguments) {
  if (arguments.size() == 2) return invalid("give a name; or a number, a key and a name");
  const ServiceQuery query = TRY(ServiceQuery::parse(arguments.back().string()));
  if (!query.filters.empty())
    return invalid("it lists instances whatever their health: to choose by health, use service");
  std::vector<model::Listing> listings = registered(Kind::kService, query.name);
  std::erase_if(listings, [&](const model::Listing& each) { return !query.fits_tags(each); });
  if (arguments.size() == 3)
    model::choose(listings, std::max<std::int64_t>(arguments[0].integer(), 0),
                  arguments[1].string(), id_of_listing);
  std::ranges::sort(listings, {}, id_of_listing);
  Value::List values(listings.size());
  std::ranges::transform(listings, values.begin(), nomad_service_value);
  return values;
}

Result<Value> TemplateReader::consul_service(Arguments arguments) {
  if (arguments[0].string().empty()) return Value::List();
  const ServiceQuery query = TRY(ServiceQuery::parse(
      arguments[0].string() + (arguments.size() > 1 ? "|" + arguments[1].string() : "")));
  const Strings filters = split_at_commas(query.filters.empty() ? "passing" : query.filters);
  for (const std::string& filter : filters) {
    if (std::ranges::count(split("any passing warning critical maintenance", " "), filter) == 0)
      return invalid("{} is no state of health", quote(filter));
  }
  std::vector<model::Listing> listings = in_any_namespace(Kind::kService, query.name);
  std::erase_if(listings, [&](const model::Listing& each) {
    const bool has_health =
        std::ranges::count(filters, "any") +
            std::ranges::count(filters, each.instance.is_ready ? "passing" : "critical") >
        0;
    return !has_health || !query.fits_tags(each) ||
           (!query.place.empty() && each.datacenter != query.place);
  });
  std::ranges::sort(listings, {}, [](const model::Listing& each) {
    return std::tie(each.node_name, each.instance.id);
  });
  Value::List values(listings.size());
  std::ranges::transform(listings, values.begin(), consul_service_value);
  return values;
}

// A file may hold secrets, and is watched like a variable.
Result<Value> TemplateReader::file(const std::string& path) {
  if (path.empty()) return Value(path);
  TemplateHost::File found = TRY(host_.read(path));
  queries_.insert({Kind::kFile, "", order_.id.alloc.text() + "/" + found.path});
  has_secrets_ = true;
  return Value(std::move(found.text));
}

// A whole /etc/hosts.
Result<Value> TemplateReader::hosts() {
  if (!job_.job_set) return invalid("this job is not in a job set");
  const std::string& subdomain = job_.job_set->subdomain;
  const std::string own = fmt::format(
      "{}-{}", job_.id, model::member_number(job_, group_.name, order_.assignment.index));
  const auto line = [&](const std::string& address, const std::string& host) {
    return fmt::format("{0} {1}.{2}.{3}.svc.cluster.local {1}.{2}.{3}.svc {1}.{2}{4}\n", address,
                       host, subdomain, job_.namespace_, host == own ? " " + own : "");
  };
  std::string text = "127.0.0.1 localhost\n::1 localhost\n" + line(order_.reachable_address(), own);
  for (const model::Roster& roster : ask(Kind::kMembers, job_.job_set->uid).rosters) {
    for (std::size_t i = 0; i < std::min(roster.numbers.size(), roster.addresses.size()); ++i) {
      const std::string host = fmt::format("{}-{}", roster.job, roster.numbers[i]);
      if (host != own) text += line(roster.addresses[i], host);
    }
  }
  return Value(std::move(text));
}

Result<Value> TemplateReader::services(bool is_nomads, const std::string& place) {
  if (!place.empty() && place != "@" + (is_nomads ? order_.node->region : order_.node->datacenter))
    return invalid("listing the services of {} is not supported", quote(place));
  std::map<std::string, std::set<std::string>> tags;
  for (const model::Listing& listing :
       is_nomads ? registered(Kind::kServices, "") : in_any_namespace(Kind::kServices, "")) {
    const model::Instance& instance = listing.instance;
    if (is_nomads || instance.is_ready)
      tags[instance.name].insert(instance.tags.begin(), instance.tags.end());
  }
  Value::List values;
  for (const auto& [name, all] : tags)
    values.push_back(service_name_value(name, {all.begin(), all.end()}));
  return values;
}

// From "PATH", "PATH@NAMESPACE" or "PATH@NAMESPACE.REGION".
Result<std::pair<std::string, std::string>> TemplateReader::name_of_variable(
    const std::string& written) const {
  const Strings parts = split(written, "@");
  const Strings place = split(parts.size() > 1 ? parts[1] : "", ".");
  if (place.size() > 1 && place[1] != job_.region)
    return invalid("there is no path to the region {}", quote(place[1]));
  if (std::max(parts[0].size(), place[0].size()) > model::kMaxVariablePath)
    return invalid("a variable's path has a limit of {} bytes", model::kMaxVariablePath);
  return std::pair(place[0].empty() ? job_.namespace_ : place[0], std::string(trim(parts[0], "/")));
}

Result<Value> TemplateReader::variables(const std::string& prefix, bool needs_some) {
  const auto [namespace_name, path] = TRY(name_of_variable(prefix));
  const model::Workload reader = model::workload_of(job_, group_.name, task_.name);
  std::map<std::pair<std::string, std::string>, const model::Variable*> listed;
  for (const model::Variable& each :
       ask({Kind::kSharedVariables, namespace_name, path, reader}).variables)
    listed[{each.namespace_, each.path}] = &each;
  if (namespace_name == job_.namespace_ || namespace_name == "*") {
    for (const model::Variable& each :
         ask({Kind::kVariables, job_.namespace_, model::variables_path(job_), reader}).variables) {
      if (each.path.starts_with(path) && model::may_read(job_, group_, task_, each.path))
        listed[{each.namespace_, each.path}] = &each;
    }
  }
  Value::List values;
  for (const auto& [name, each] : listed) values.push_back(metadata_value(*each));
  if (values.empty() && needs_some) miss("a variable under " + quote(path), path, "KEY");
  return values;
}

// Reads `name` as "PATH/ITEM" if that path is one of the task's own, and otherwise as an item of
// the task's own variables.
std::optional<std::string> TemplateReader::key(const std::string& name) {
  const auto item_of = [&](const std::string& path,
                           std::string_view item) -> std::optional<std::string> {
    const model::Query query =
        variable_query(order_, job_.namespace_, std::string(trim(path, "/")));
    if (query.kind != Kind::kVariable || query.name.size() > model::kMaxVariablePath)
      return std::nullopt;
    const std::vector<model::Variable>& found = ask(query).variables;
    const std::string* value = found.empty() ? nullptr : lookup(found[0].items, item);
    return value == nullptr ? std::nullopt : std::optional(*value);
  };
  const std::size_t slash = name.rfind('/');
  std::optional<std::string> value;
  if (slash != std::string::npos) value = item_of(name.substr(0, slash), name.substr(slash + 1));
  for (const std::string& path :
       model::own_paths(model::workload_of(job_, group_.name, task_.name))) {
    if (!value) value = item_of(path, name);
  }
  return value;
}

}  // namespace drover::node
