// var put, get, list and purge.

#include <unistd.h>

#include <algorithm>

#include "agent/api/types/variables.h"
#include "base/unicode.h"
#include "formats/scope_file.h"
#include "io/os/files.h"
#include "programs/cli/output.h"
#include "programs/cli/output_template.h"
#include "programs/cli/tables.h"
#include "programs/drover/reports.h"

namespace drover::cli {
namespace {

std::string route_of(std::string_view path) {
  return "var/" + net::percent_encode(trim(path, "/"));
}

// As in Nomad, the default format is JSON when the output is not a terminal.
Result<std::string> format_of(const Invocation& invocation, const std::string& for_terminal,
                              const Strings& known) {
  const bool is_json = invocation.on("json") || isatty(STDOUT_FILENO) == 0;
  std::string format = invocation.value("out", is_json ? "json" : for_terminal);
  if (invocation.given("template") != (format == "go-template"))
    return invalid("-template goes with -out go-template");
  if (format == "go-template")
    return use_output_template(invocation.value("template")).map([] {
      return std::string("json");
    });
  if (std::ranges::count(known, format) > 0) return format;
  return invalid("-out {} is not supported: use one of {}", quote(format), join(known, ", "));
}

int print_variable(const Json& reply, const std::string& format) {
  if (format == "json") return print_json(reply);
  const auto variable = from_json<types::Variable>(reply);
  const auto quoted = [](const std::string& text) { return harmless_json(to_text(Json(text))); };
  if (format == "hcl") {
    print("namespace    = {}\npath         = {}\nmodify_index = {}\n\nitems = {{\n",
          quoted(variable.Namespace), quoted(variable.Path), variable.ModifyIndex);
    for (const auto& [key, value] : or_empty(variable.Items))
      print("  {} = {}\n", quoted(key), quoted(value));
    print("}}\n");
  } else if (format == "table") {
    print_fields("", {{"Namespace", variable.Namespace},
                      {"Path", variable.Path},
                      {"Create Time", format_time(variable.CreateTime)},
                      {"Modify Time", format_time(variable.ModifyTime)},
                      {"Check Index", cell(variable.ModifyIndex)}});
    print_map("Items", or_empty(variable.Items));
  }
  return 0;
}

// "-" is standard input, and "@FILE" a file.
bool names_source(const std::string& word) { return word == "-" || word.starts_with('@'); }
Result<std::string> read_source(const std::string& word) {
  return os::read_input(word == "-" ? word : word.substr(1));
}

Result<JsonObject> read_specification(const std::string& word, const Invocation& invocation) {
  const std::string text = TRY(read_source(word));
  const std::string format =
      invocation.value("in", ascii_lower(word).ends_with(".hcl") ? "hcl" : "json");
  if (format != "hcl" && format != "json") return invalid("-in must be hcl or json");
  const std::string name = word == "-" ? "standard input" : word.substr(1);
  const Result<Json> variable =
      format == "hcl" ? formats::read_variable_file(name, text) : parse_json(clean_text(text));
  if (!variable)
    return invalid("{}{}", format == "hcl" ? "" : name + ": ", variable.error().message);
  if (!at(*variable, "Items").is_object()) return invalid("{} has no items", name);
  // at() takes a key in any case, and what follows changes the members by their usual names.
  JsonObject usual;
  for (const char* key : {"Namespace", "Path", "Items", "ModifyIndex", "Lock"})
    usual[key] = at(*variable, key);
  return usual;
}

Result<Json> variable_in(const Invocation& invocation) {
  const Strings& words = invocation.arguments();
  const bool has_path = !names_source(words[0]);
  std::size_t next = has_path ? 1 : 0;
  JsonObject variable{{"Items", JsonObject{}}};
  if (next < words.size() && names_source(words[next]))
    variable = TRY(read_specification(words[next++], invocation));
  if (has_path) variable["Path"] = words[0];
  if (text_at(variable, "Path").empty()) return invalid("the variable has no path");
  for (const std::string& word : std::span(words).subspan(next)) {
    const std::size_t mark = word.find('=');
    if (mark == 0 || mark == std::string::npos)
      return invalid("write each item as KEY=VALUE, which argument {} is not",
                     &word - words.data() + 1);
    std::string value = word.substr(mark + 1);
    if (value.starts_with("\\@")) {
      value.erase(0, 1);
    } else if (names_source(value)) {
      value = TRY(read_source(value));
    }
    if (find_malformed_utf8(value) != std::string::npos)
      return invalid("the value of {} is not UTF-8 text: encode it, as with base64",
                     quote(word.substr(0, mark)));
    variable["Items"].as_object()[word.substr(0, mark)] = value;
  }
  return variable;
}

Status keep_other_items(Session& session, JsonObject& variable) {
  const auto known = session.get<types::Variable>(route_of(text_at(variable, "Path")));
  if (!known)
    return known.error().code == Error::Code::kNotFound ? Status() : Failure(known.error());
  for (const auto& [key, value] : or_empty(known->Items))
    variable["Items"].as_object().emplace(key, value);
  variable["ModifyIndex"] = static_cast<std::int64_t>(known->ModifyIndex);
  return {};
}

Failure conflict(const Json& reply, const std::string& expected) {
  const auto current = from_json<types::Variable>(reply);
  const std::string path = quote(current.Path);
  const std::uint64_t index = current.ModifyIndex;
  if (index == 0 && (expected.empty() || expected == "0"))
    return invalid("the variable {} is locked", path);
  if (index == 0)
    return invalid("Check-and-set conflict: the variable {} does not exist, or is locked", path);
  return invalid(
      "Check-and-set conflict: the variable {} {}. Give -merge to add to it, or -check-index {} to "
      "replace it",
      path,
      expected == "0" ? "exists already" : fmt::format("has index {}, not {}", index, expected),
      index);
}

ExitCode put(const Invocation& invocation) {
  if (invocation.on("force") && invocation.given("check-index"))
    return invalid("-force cannot go with -check-index");
  const std::string format = TRY(format_of(invocation, "none", {"none", "table", "json", "hcl"}));
  Json variable = TRY(variable_in(invocation));
  const std::string path = text_at(variable, "Path");
  Session session = TRY(Session::open(invocation));
  if (!invocation.given("namespace")) session.use_namespace(text_at(variable, "Namespace"));
  if (invocation.on("merge")) TRY(keep_other_items(session, variable.as_object()));
  for (const std::string& word : invocation.arguments()) {  // As in Nomad, KEY= takes an item out.
    if (word.ends_with('=') && word.find('=') + 1 == word.size())
      variable.at("Items").as_object().erase(word.substr(0, word.size() - 1));
  }
  const std::string expected =
      std::to_string(TRY(invocation.number("check-index", integer_at(variable, "ModifyIndex"))));
  const Json reply =
      TRY(session.put(route_of(path), variable, {{"cas", invocation.on("force") ? "" : expected}}));
  if (session.met_conflict()) return conflict(reply, expected);
  if (format == "none")
    complain("Wrote the variable {} at index {}\n", quote(path),
             from_json<types::Variable>(reply).ModifyIndex);
  return print_variable(reply, format);
}

ExitCode get(const Invocation& invocation) {
  const std::string format = TRY(format_of(invocation, "table", {"none", "table", "json", "hcl"}));
  const Json variable = TRY(TRY(Session::open(invocation)).get(route_of(invocation.argument(0))));
  if (!invocation.given("item")) return print_variable(variable, format);
  const StringMap items = or_empty(from_json<types::Variable>(variable).Items);
  const std::string* item = lookup(items, invocation.value("item"));
  if (item == nullptr)
    return not_found("the variable has no item {}", quote(invocation.value("item")));
  (isatty(STDOUT_FILENO) == 0 ? write_raw : write_text)(stdout, *item);
  return 0;
}

ExitCode list_variables(const Invocation& invocation) {
  const std::string format = TRY(format_of(invocation, "table", {"table", "json", "terse"}));
  Session session = TRY(Session::open(invocation));
  const Json all = TRY(session.get_page("vars", invocation, {{"prefix", invocation.argument(0)}}));
  if (format == "json" && invocation.given("per-page") && !invocation.given("template"))
    return print_json(
        {{"Data", all},
         {"QueryMeta",
          JsonObject{{"LastIndex", parse_integer<std::int64_t>(session.last_index()).value_or(0)},
                     {"KnownLeader", true},
                     {"NextToken", session.next_token()}}}});
  if (format == "json") return print_json(all);
  Rows rows{{"Namespace", "Path", "Last Updated"}};
  for (const auto& each : from_json<std::vector<types::Variable>>(all)) {
    rows.push_back({each.Namespace, each.Path, format_time(each.ModifyTime)});
    if (format == "terse")
      print("{}{}\n", each.Path, session.spans_namespaces() ? "@" + each.Namespace : "");
  }
  if (format == "table") print_table("", rows.size() > 1 ? rows : Rows{{"No variables found"}});
  return 0;
}

ExitCode purge(const Invocation& invocation) {
  Session session = TRY(Session::open(invocation));
  const std::string expected = invocation.value("check-index");
  const Json reply = TRY(session.remove(route_of(invocation.argument(0)), {{"cas", expected}}));
  if (session.met_conflict()) return conflict(reply, expected);
  print("Successfully purged variable {}!\n", quote(invocation.argument(0)));
  return 0;
}

}  // namespace

Commands variable_commands() {
  const Flag check{"check-index", "N", "Act only if the variable's index is still N."};
  const Flag out{"out", "FORMAT",
                 "table, json, hcl, go-template or none. Default: json, but for a terminal."};
  const Flag go_template{"template", "TEMPLATE", "For -out go-template."};
  return {
      {"var put",
       "PATH [KEY=VALUE]...",
       "Make a variable, or replace one whole",
       "A VALUE of @FILE is read from a file, and one of - from standard input; write \\@ for a "
       "first @.\nAfter PATH or in its place, @FILE or - gives a whole variable. One that exists "
       "is replaced\nonly with -force, -merge or the right index.",
       {check,
        {"force", "", "Replace whatever is there."},
        {"merge", "", "Keep the items that are not given. KEY= takes one out."},
        {"in", "FORMAT", "Of a whole variable: hcl or json. Default: by its file's name."},
        out,
        go_template,
        json_flag()},
       put},
      {"var get",
       "PATH",
       "Print a variable",
       "",
       {{"item", "KEY", "Print only this value, with no line break."},
        out,
        go_template,
        json_flag()},
       get},
      {"var list", "[PREFIX]", "List variables, without their items", "",
       with_paging({{"out", "FORMAT",
                     "table, json, go-template or terse. Default: json, but for a terminal."},
                    go_template,
                    json_flag()}),
       list_variables},
      {"var purge", "PATH", "Delete a variable", "", {check}, purge}};
}

}  // namespace drover::cli
