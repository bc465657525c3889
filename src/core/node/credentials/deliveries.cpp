#include "core/node/credentials/deliveries.h"

#include "base/digest.h"
#include "core/node/credentials/vault_api.h"
#include "core/node/secret_values.h"
#include "core/node/template_reader.h"
#include "formats/drivers/registry.h"

namespace drover::node {
namespace {

Delivery delivery_of(const model::Identity& identity) {
  const bool is_default = identity.name == model::kDefaultIdentity;
  Delivery delivery{model::Query{model::Query::Kind::kIdentity, "", identity.name}};
  if (identity.env) delivery.variable = is_default ? "NOMAD_TOKEN" : "NOMAD_TOKEN_" + identity.name;
  if (identity.file)
    delivery.path = is_default ? "secrets/nomad_token" : "secrets/nomad_" + identity.name + ".jwt";
  if (!identity.filepath.empty()) delivery.path = identity.filepath;
  delivery.change_mode = identity.change_mode;
  delivery.change_signal = identity.change_signal;
  delivery.news = fmt::format("Identity[{}]: new {}token acquired", identity.name,
                              identity.change_mode == "signal" ? "Identity " : "");
  return delivery;
}

model::Query query_of(const Delivery& delivery, const StartRun& order) {
  if (delivery.token) return *delivery.token;
  const model::SecretBlock& block = *delivery.block;
  if (block.provider == "vault")
    return SecretRequest{.path = std::string(trim(block.path, "/"))}.query();
  const std::string name = block.setting("namespace");
  return variable_query(order, name.empty() ? order.job->namespace_ : name,
                        std::string(trim(block.path, "/")));
}

// Empty if the answer has none.
std::optional<StringMap> items_in(const model::SecretBlock& block, const model::Answer& answer) {
  if (!answer.variables.empty()) return answer.variables[0].items;
  if (answer.text.empty()) return std::nullopt;
  const Json secret = parse_json(answer.text).value_or(Json());
  const Json& data = at(secret, "data");
  StringMap items;
  for (const auto& item : members_of(block.setting("engine") == "kv_v2" ? at(data, "data") : data))
    items[item.key()] = item.value().is_null() ? "<no value>" : json_value(item.value()).text();
  return items;
}

Status write_token(const Delivery& delivery, const StartRun& order, const std::string& token,
                   TemplateHost& files) {
  const model::Template file{.dest_path = delivery.path,
                             .perms = has_own_user(order.spec()) ? "0600" : "0644"};
  return delivery.path.empty() || files.holds(file, token) ? Status() : files.write(file, token);
}

// The attempt has a digest only if it has succeeded.
Result<Rendered::Attempt> deliver(const Delivery& delivery, const StartRun& order,
                                  const Answers& answers, TemplateHost& files) {
  const model::Query query = query_of(delivery, order);
  Rendered::Attempt attempt{.queries = {query}};
  const Answers::Entry* entry = answers.find(query);
  if (entry == nullptr) return attempt;
  const model::Answer& answer = *entry->answer;
  if (answer.text.empty() && answer.variables.empty()) {
    const Lack lack = lack_in(answer, order);
    attempt.trouble = "Missing: " + lack.what;
    attempt.remedy = lack.remedy;
    return attempt;
  }
  if (delivery.token) TRY(write_token(delivery, order, answer.text, files));
  attempt.digest = delivery.token ? digest("SHA256", answer.text) : "given";
  return attempt;
}

}  // namespace

// An identity that goes neither to a file nor to a variable is not signed, unless for a login.
std::vector<Delivery> deliveries_of(const model::Task& task) {
  std::vector<Delivery> all;
  if (task.identity) all.push_back(delivery_of(*task.identity));
  for (const model::Identity& identity : task.identities) {
    if (identity.env || identity.file) all.push_back(delivery_of(identity));
  }
  if (const std::optional<model::Vault>& vault = task.vault)
    all.push_back({model::Query{model::Query::Kind::kVaultToken, ""}, nullptr,
                   vault->env ? "VAULT_TOKEN" : "",
                   vault->disable_file ? "" : "secrets/vault_token", vault->change_mode,
                   vault->change_signal, "Vault: new Vault token acquired"});
  for (const model::SecretBlock& block : task.secrets) all.push_back({.block = &block});
  return all;
}

std::size_t count_renderings(const model::Task& task) {
  return task.templates.size() + deliveries_of(task).size();
}

bool has_own_user(const model::Task& task) {
  return !task.user.empty() && !formats::traits_of(task).runs_containers();
}

Environment::Credentials credentials_in(const StartRun& order, const Answers& answers) {
  Environment::Credentials given{.vault_namespace = order.vault_namespace};
  for (const Delivery& delivery : deliveries_of(order.spec())) {
    const Answers::Entry* entry = answers.find(query_of(delivery, order));
    if (entry == nullptr) continue;
    if (!delivery.variable.empty()) given.tokens[delivery.variable] = entry->answer->text;
    if (delivery.block == nullptr) continue;
    for (const auto& [key, value] : items_in(*delivery.block, *entry->answer).value_or(StringMap{}))
      given.secrets[fmt::format("secret.{}.{}", delivery.block->name, key)] = value;
  }
  return given;
}

std::vector<model::Query> awaited_by_environment(const StartRun& order, const Answers& answers) {
  std::vector<model::Query> queries;
  for (const Delivery& delivery : deliveries_of(order.spec())) {
    if (delivery.block == nullptr && delivery.variable.empty()) continue;
    model::Query query = query_of(delivery, order);
    const Answers::Entry* entry = answers.find(query);
    if (entry == nullptr || (entry->answer->text.empty() && entry->answer->variables.empty()))
      queries.push_back(std::move(query));
  }
  return queries;
}

Result<Rendered> deliver_for_start(const StartRun& order, const Answers& answers,
                                   TemplateHost& files) {
  Rendered news{order.task, answers.edition};
  std::size_t index = order.spec().templates.size();
  for (const Delivery& delivery : deliveries_of(order.spec())) {
    const Rendered::Attempt& attempt = news.attempts[index++] =
        TRY(deliver(delivery, order, answers, files));
    news.is_ready = news.is_ready && !attempt.digest.empty();
    // way-out: a stop waits for a poststop task, so such a task does not wait for an absent value.
    if (order.spec().hook() == model::Hook::kPoststop && !attempt.trouble.empty())
      return invalid("{}", attempt.trouble);
  }
  return news;
}

void deliver_again(const Render& order, TemplateHost& files, Rendered& news) {
  std::size_t index = order.run.spec().templates.size();
  for (const Delivery& delivery : deliveries_of(order.run.spec())) {
    if (const std::size_t own = index++; order.due.contains(own)) {
      const Result<Rendered::Attempt> attempt = deliver(delivery, order.run, *order.answers, files);
      news.attempts[own] = attempt ? *attempt
                                   : Rendered::Attempt{order.run.renderings[own].queries, "",
                                                       attempt.error().message, ""};
    }
  }
}

}  // namespace drover::node
