#include "core/node/template_reader.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/check.h"
#include "model/sets/job_set.h"

namespace drover::node {
namespace {

using gotemplate::Value;
using Kind = model::Query::Kind;

constexpr std::size_t kLongestServiceName = 256;

Value sorted_list(Strings texts) {
  std::ranges::sort(texts);
  return Value::List(texts.begin(), texts.end());
}

Value value_of(const model::Listing& listing, bool is_nomads) {
  const model::Instance& instance = listing.instance;
  Value::Map fields{{"ID", instance.id},
                    {"Name", instance.name},
                    {"Address", instance.address},
                    {"Port", std::int64_t{instance.port}},
                    {"Tags", sorted_list(instance.tags)}};
  if (is_nomads) {
    fields.insert({{"Node", listing.node.text()},
                   {"Datacenter", listing.datacenter},
                   {"JobID", listing.job},
                   {"AllocID", listing.alloc.text()}});
  } else {
    fields.insert({{"Node", listing.node_name},
                   {"NodeID", listing.node.text()},
                   {"NodeAddress", instance.address},
                   {"ServiceMeta", Value::Map(instance.meta.begin(), instance.meta.end())},
                   {"Status", std::string(instance.is_ready ? "passing" : "critical")}});
  }
  return fields;
}

Value::Map metadata_of(const model::Variable& variable) {
  const model::Stamps& stamps = variable.stamps;
  return {{"Namespace", variable.namespace_},
          {"Path", variable.path},
          {"CreateIndex", static_cast<std::int64_t>(stamps.create_index)},
          {"ModifyIndex", static_cast<std::int64_t>(stamps.modify_index)},
          {"CreateTime", stamps.create_time.time_since_epoch().count()},
          {"ModifyTime", stamps.modify_time.time_since_epoch().count()}};
}

Value value_of(const model::Variable& variable) {
  Value::Map items;
  Value::List keys;
  Value::List values;
  Value::List tuples;
  for (const auto& [key, text] : variable.items) {
    keys.emplace_back(key);
    values.push_back(Value(text).with_methods({{"Key", keys.back()}, {"Value", text}}));
    tuples.emplace_back(Value::Map{{"K", keys.back()}, {"V", values.back()}});
    items[key] = values.back();
  }
  const Value map(std::move(items));
  Value::Map parent = metadata_of(variable);
  parent["Items"] = map;
  return Value(map).with_methods({{"Keys", std::move(keys)},
                                  {"Values", std::move(values)},
                                  {"Tuples", std::move(tuples)},
                                  {"ItemsMap", map},
                                  {"Metadata", metadata_of(variable)},
                                  {"Parent", std::move(parent)}});
}

}  // namespace

std::string describe(const model::Query& query) {
  switch (query.kind) {
    case Kind::kService: return "service " + quote(query.name);
    case Kind::kServices: return "the list of services";
    case Kind::kVariable: return "variable " + quote(query.name);
    case Kind::kVariables: return "the list of variables";
    case Kind::kMembers: return "the members of its job set";
  }
  UNREACHABLE();
}

TemplateReader::TemplateReader(const StartRun& order, const model::Template& item,
                               const Answers& answers)
    : order_(order),
      job_(*order.job),
      group_(*job_.find_group(order.assignment.group)),
      task_(*group_.find_task(order.task)),
      item_(item),
      answers_(answers) {}

const model::Answer& TemplateReader::ask(Kind kind, std::string name) {
  static const model::Answer kUnknown;
  const auto [place, is_new] = queries_.insert({kind, job_.namespace_, std::move(name)});
  const model::Query& query = *place;
  const Answers::Entry* entry = lookup(answers_.entries, query);
  is_unanswered_ = is_unanswered_ || entry == nullptr;
  if (entry != nullptr && entry->answer->is_too_large && is_whole())
    missing_ = fmt::format("{}, which exceeds the limit of {} MiB", describe(query),
                           model::kMaxAnswerSize >> 20U);
  has_secrets_ = has_secrets_ ||
                 (entry != nullptr && kind == Kind::kVariable && !entry->answer->variables.empty());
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

std::string TemplateReader::without_secrets(const std::string& error) const {
  static const RE2 kPlace(R"(^(line \d+(?:: error calling \w+)?))");
  if (!has_secrets_ || has_refused_) return secrets_.hide_in(error);
  std::string place;
  RE2::PartialMatch(error, kPlace, &place);
  return fmt::format("{}: {}. The rest is left out, since the template has read a variable", place,
                     contains(error, "limit") ? "it exceeds a limit" : "it fails");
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
  if (function == "nomadService" || function == "service")
    return service(arguments, function == "nomadService");
  if (function == "nomadServices" || function == "services") return services();
  const std::string name = arguments.empty() ? "" : arguments[0].string();
  if (function.starts_with("nomadVarList")) return variables(name, function.ends_with("Safe"));
  if (function.starts_with("key")) {
    const std::optional<std::string> value = key(name);
    if (function == "keyExists") return value.has_value();
    if (!value && function == "key") miss("key " + quote(name), model::variables_path(job_), name);
    return value.value_or(arguments.size() > 1 ? arguments[1].string() : "");
  }
  const model::Variable* found = TRY(variable(name));
  if (function == "nomadVarExists") return found != nullptr;
  if (found == nullptr) miss("variable " + quote(name), TRY(own_path(name)), "KEY");
  return found == nullptr ? Value() : value_of(*found);
}

Result<Value> TemplateReader::service(Arguments arguments, bool is_nomads) {
  static const RE2 kQuery(R"((?:([^|]+)\.)?([^.@|~]+)(?:@([^|~]+))?(?:\|(any|passing))?)");
  if (is_nomads && arguments.size() == 2)
    return invalid("give a name; or a number, a key and a name");
  std::string text = arguments[is_nomads ? arguments.size() - 1 : 0].string();
  if (!is_nomads && arguments.size() == 2) text += "|" + arguments[1].string();
  std::string tag;
  std::string name;
  std::string datacenter;
  std::string filter;
  if (!RE2::FullMatch(text, kQuery, &tag, &name, &datacenter, &filter))
    return invalid("{} is not of the form [TAG.]NAME[@DATACENTER][|any]", quote(text));
  if (name.size() > kLongestServiceName)
    return invalid("a service's name has a limit of {} bytes", kLongestServiceName);
  std::vector<model::Listing> listings = ask(Kind::kService, name).listings;
  for (model::Listing& listing : listings) listing.instance.is_ready = counts_as_ready(listing);
  std::erase_if(listings, [&](const model::Listing& listing) {
    return (!listing.instance.is_ready && filter != "any") ||
           (!tag.empty() && std::ranges::count(listing.instance.tags, tag) == 0) ||
           (!is_nomads && !datacenter.empty() && listing.datacenter != datacenter);
  });
  if (arguments.size() == 3)
    model::choose(
        listings, std::max<std::int64_t>(arguments[0].integer(), 0), arguments[1].string(),
        [](const model::Listing& each) -> const std::string& { return each.instance.id; });
  Value::List values;
  for (const model::Listing& listing : listings) values.push_back(value_of(listing, is_nomads));
  return values;
}

// brake: a restart takes an instance out of service, which would restart its peers in turn.
bool TemplateReader::counts_as_ready(const model::Listing& listing) const {
  return listing.instance.is_ready ||
         (item_.change_mode == "restart" && listing.job == job_.id && listing.group == group_.name);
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
  std::string text = "127.0.0.1 localhost\n::1 localhost\n" + line(order_.node->address, own);
  for (const model::Roster& roster : ask(Kind::kMembers, job_.job_set->uid).rosters) {
    for (std::size_t i = 0; i < std::min(roster.numbers.size(), roster.addresses.size()); ++i) {
      const std::string host = fmt::format("{}-{}", roster.job, roster.numbers[i]);
      if (host != own) text += line(roster.addresses[i], host);
    }
  }
  return Value(std::move(text));
}

Value TemplateReader::services() {
  std::map<std::string, std::set<std::string>> tags;
  for (const model::Listing& listing : ask(Kind::kServices).listings) {
    const model::Instance& instance = listing.instance;
    if (counts_as_ready(listing))
      tags[instance.name].insert(instance.tags.begin(), instance.tags.end());
  }
  Value::List values;
  for (const auto& [name, all] : tags)
    values.emplace_back(
        Value::Map{{"Name", name}, {"Tags", sorted_list({all.begin(), all.end()})}});
  return values;
}

// From "PATH" or "PATH@NAMESPACE".
Result<std::string> TemplateReader::own_path(const std::string& written) const {
  const Strings parts = split(written, "@");
  if (parts.size() > 1 && parts[1] != job_.namespace_)
    return invalid("a task reads only the variables of its own namespace");
  return std::string(trim(parts[0], "/"));
}

Result<const model::Variable*> TemplateReader::variable(const std::string& written) {
  const std::string path = TRY(own_path(written));
  if (path.size() > model::kMaxVariablePath)
    return invalid("a variable's path has a limit of {} bytes", model::kMaxVariablePath);
  if (!model::may_read(job_, group_, task_, path))
    return invalid(
        "this task may not read {}: its job's variables are under {}, apart from "
        "those of other groups and tasks",
        quote(path), quote(model::variables_path(job_)));
  const std::vector<model::Variable>& found = ask(Kind::kVariable, path).variables;
  return found.empty() ? nullptr : found.data();
}

Result<Value> TemplateReader::variables(const std::string& prefix, bool needs_some) {
  const std::string path = TRY(own_path(prefix));
  const std::string root = model::variables_path(job_);
  Value::List values;
  for (const model::Variable& each : ask(Kind::kVariables, root).variables) {
    if (each.path.starts_with(path) && model::may_read(job_, group_, task_, each.path))
      values.push_back(Value(each.path).with_methods(metadata_of(each)));
  }
  if (values.empty() && needs_some) miss("a variable under " + quote(path), path, "KEY");
  return values;
}

// Reads `name` as "PATH/ITEM" if the task may read that path, and otherwise as an item of the
// task's own variables.
std::optional<std::string> TemplateReader::key(const std::string& name) {
  const auto item_of = [&](const std::string& path,
                           std::string_view item) -> std::optional<std::string> {
    const model::Variable* found = variable(path).value_or(nullptr);
    const std::string* value = found == nullptr ? nullptr : lookup(found->items, item);
    return value == nullptr ? std::nullopt : std::optional(*value);
  };
  const std::size_t slash = name.rfind('/');
  std::optional<std::string> value;
  if (slash != std::string::npos) value = item_of(name.substr(0, slash), name.substr(slash + 1));
  for (const std::string& path : model::own_paths(job_, group_, task_)) {
    if (!value) value = item_of(path, name);
  }
  return value;
}

}  // namespace drover::node
