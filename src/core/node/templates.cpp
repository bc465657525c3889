#include "core/node/templates.h"

#include "base/digest.h"
#include "base/probe.h"
#include "core/node/credentials/deliveries.h"
#include "core/node/template_reader.h"
#include "lang/gotemplate/template.h"

namespace drover::node {
namespace {

class TemplateRenderer {
 public:
  TemplateRenderer(const StartRun& order, const Answers& answers, TemplateHost& files,
                   Environment& environment)
      : order_(order), answers_(answers), files_(files), environment_(environment) {
    for (const Rendering& rendering : order.renderings) count(rendering.queries, 1);
  }

  // Fills in `attempt`, with a digest if there is a text. The text is written unless its digest is
  // `known` and the file is up to date.
  Status render(const model::Template& item, std::string_view known, Rendered::Attempt& attempt) {
    const Status status = try_to_render(item, known, attempt);
    attempt.trouble = abbreviate(std::move(attempt.trouble), model::kMaxReportedText);
    if (status) return {};
    attempt.trouble = fmt::format("template {}: {}", quote(item.dest_path), status.error().message);
    return fail(status.error().code, "{}", attempt.trouble);
  }

  // False if there is no last rendering.
  bool keep(const model::Template& item) {
    const std::optional<std::string> text = files_.last(item);
    return text && (!item.envvars || environment_.add_file(*text));
  }

 private:
  void count(const std::vector<model::Query>& queries, int sign) {
    for (const model::Query& query : queries) {
      readers_[query] += sign;
      if (readers_[query] == 0) readers_.erase(query);
    }
  }

  // contained: all that a task's templates read is named in each of its reports.
  Status take_queries(const model::Template& item, std::vector<model::Query> queries,
                      Rendered::Attempt& attempt) {
    const std::size_t most =
        model::kMaxQueriesOfAlloc / order_.job->find_group(order_.assignment.group)->tasks.size();
    const std::vector<model::Query>& before =
        order_.renderings[&item - order_.spec().templates.data()].queries;
    count(before, -1);
    count(queries, 1);
    if (readers_.size() <= most) {
      attempt.queries = std::move(queries);
      return {};
    }
    count(queries, -1);
    count(before, 1);
    return invalid("the task's templates read more than the limit of {} services and variables",
                   most);
  }

  // Unless `all_read` is empty, a digest of each value that the template reads is added to it.
  gotemplate::Template::Inputs inputs_for(const model::Template& item, TemplateReader& reader,
                                          std::string& all_read) {
    const auto variable = [this, &reader, &all_read,
                           names = std::set<std::string>()](const std::string& name) mutable {
      std::optional<std::string> value = environment_.find(name);
      if (!names.insert(name).second) return value;
      reader.add_secrets(environment_.secrets_named_in(name));
      if (!all_read.empty()) all_read += digest("SHA256", value.value_or(""));
      return value;
    };
    const auto query = [&reader, &all_read](std::string_view function,
                                            gotemplate::Arguments arguments) {
      Result<gotemplate::Value> value = reader.call(function, arguments);
      if (value && !all_read.empty()) all_read += digest("SHA256", value->text());
      return value;
    };
    return {variable,
            item.err_missing_key,
            query,
            files_.wall_time(),
            [this] { return files_.interfaces(); },
            std::bind_front(&TemplateHost::denies, &files_)};
  }

  Status try_to_render(const model::Template& item, std::string_view known,
                       Rendered::Attempt& attempt) {
    const std::string source =
        item.embedded_tmpl.empty() ? TRY(files_.source(item)) : item.embedded_tmpl;
    const auto parsed =
        TRY(gotemplate::Template::parse(source, {item.left_delim, item.right_delim}));
    TemplateReader reader(order_, item, answers_, files_);
    std::string all_read = parsed.is_volatile() ? source : "";
    const Result<std::string> text = parsed.render(inputs_for(item, reader, all_read));
    std::vector<model::Query> queries(reader.queries().begin(), reader.queries().end());
    const std::optional<model::Vault>& vault = order_.spec().vault;
    if (vault && vault->env && contains(source, "VAULT_TOKEN"))
      queries.push_back({model::Query::Kind::kVaultToken, ""});
    TRY(take_queries(item, std::move(queries), attempt));
    std::ranges::copy_if(attempt.queries, std::back_inserter(attempt.secret_queries),
                         [&](const model::Query& query) {
                           return reader.secrets().show_in(split(query.name, "\n")[0]);
                         });
    if (!reader.missing().empty()) {
      attempt.trouble =
          fmt::format("Missing: {}, for template {}", reader.secrets().hide_in(reader.missing()),
                      quote(item.dest_path));
      if (!reader.secrets().show_in(reader.remedy())) attempt.remedy = reader.remedy();
    }
    if (!reader.is_whole()) return {};
    if (!text) return invalid("{}", reader.without_secrets(text.error().message));
    // A text with a timestamp or a random value differs each time. It has changed only if what it
    // read has, or each restart of the agent would restart its task.
    std::string sum = digest("SHA256", parsed.is_volatile() ? all_read : *text);
    if (!parsed.is_volatile() || sum != known || !keep(item)) {
      if (item.envvars) TRY(environment_.add_file(*text));
      // An agent may have died after it wrote a newer value and before it stored that digest. If
      // the value has since gone back, only the file itself shows that it is out of date.
      if (sum != known || (!attempt.queries.empty() && !files_.holds(item, *text)))
        TRY(files_.write(item, *text));
    }
    attempt.digest = std::move(sum);
    if (item.once) attempt.queries.clear();
    return {};
  }

  const StartRun& order_;
  const Answers& answers_;
  TemplateHost& files_;
  Environment& environment_;
  std::map<model::Query, int> readers_;  // How many of the templates read each.
};

}  // namespace

Result<Rendered> render_for_start(const StartRun& order, const Answers& answers,
                                  TemplateHost& files, Environment& environment) {
  const model::Task& task = order.spec();
  TemplateRenderer press(order, answers, files, environment);
  Rendered news{order.task, answers.edition};
  for (std::size_t i = 0; i < task.templates.size() && news.is_ready; ++i) {
    const model::Template& item = task.templates[i];
    const Rendering& before = order.renderings[i];
    const bool may_keep = order.has_run && !task.restart_policy.render_templates;
    if (may_keep && before.queries.empty() && press.keep(item)) continue;
    Rendered::Attempt& attempt = news.attempts[i];
    const Status status =
        press.render(item, may_keep && files.last(item) ? before.digest : "", attempt);
    if (!attempt.digest.empty()) continue;
    news.is_ready = order.has_run && !before.queries.empty() && press.keep(item);
    probe<"a task restarts with its last rendering">(news.is_ready);
    if (!news.is_ready) TRY(status);
    // way-out: a stop waits for a poststop task, so such a task does not wait for an absent value.
    if (!news.is_ready && task.hook() == model::Hook::kPoststop && !attempt.trouble.empty())
      return invalid("{}", attempt.trouble);
    if (attempt.queries.empty()) {
      attempt.queries = before.queries;
      attempt.secret_queries = before.secret_queries;
    }
  }
  news.service_values = environment.values_from_files(names_in_services(task));
  return news;
}

Rendered render_again(const Render& order, TemplateHost& files, Environment& environment) {
  const std::vector<model::Template>& items = order.run.spec().templates;
  TemplateRenderer press(order.run, *order.answers, files, environment);
  Rendered news{order.run.task, order.answers->edition};
  deliver_again(order, files, news);
  const std::vector<model::Query> awaited = awaited_by_environment(order.run, *order.answers);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Rendering& before = order.run.renderings[i];
    if (order.due.contains(i) && !awaited.empty()) {
      // silence: the environment lacks a token or what a `secret` block gave, so the text would
      // seem to change.
      std::set<model::Query> all(awaited.begin(), awaited.end());
      all.insert(before.queries.begin(), before.queries.end());
      news.attempts[i] = {.queries = {all.begin(), all.end()},
                          .secret_queries = before.secret_queries};
    } else if (order.due.contains(i)) {
      Rendered::Attempt& attempt = news.attempts[i];
      std::ignore = press.render(items[i], before.digest, attempt);
      if (!attempt.digest.empty()) continue;
      if (attempt.queries.empty()) {
        attempt.queries = before.queries;
        attempt.secret_queries = before.secret_queries;
      }
    }
    press.keep(items[i]);
  }
  news.service_values = environment.values_from_files(names_in_services(order.run.spec()));
  return news;
}

std::set<std::string> names_in_services(const model::Task& task) {
  std::set<std::string> names;
  if (std::ranges::none_of(task.templates, &model::Template::envvars)) return names;
  for (const model::Service& service : task.services) {
    Strings texts{service.name, service.address, join(service.tags, " "),
                  join(service.canary_tags, " ")};
    for (const StringMap* meta : {&service.meta, &service.canary_meta}) {
      for (const auto& [key, value] : *meta) texts.insert(texts.end(), {key, value});
    }
    std::ranges::move(references_in(join(texts, " ")), std::inserter(names, names.end()));
  }
  return names;
}

}  // namespace drover::node
