// What a shell offers at the Tab key.

#include <unistd.h>

#include <algorithm>

#include "programs/cli/help.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"

namespace drover::cli {
namespace {

struct Source {
  std::string list;
  std::string key;
};

// An argument's name in the usage line says what it is.
std::optional<Source> source_for(const Command& command, const std::string& argument) {
  static const std::map<std::string, Source, std::less<>> kByArgument{
      {"JOB", {"jobs", "ID"}},
      {"ID", {"jobs", "ID"}},
      {"ALLOC", {"allocations", "ID"}},
      {"EVAL", {"evaluations", "ID"}},
      {"DEPLOYMENT", {"deployments", "ID"}},
      {"NODE", {"nodes", "Name"}},
      {"ACCESSOR", {"acl/tokens", "AccessorID"}}};
  static const std::map<std::string, Source, std::less<>> kByFamily{
      {"jobset", {"jobsets", "name"}},
      {"namespace", {"namespaces", "Name"}},
      {"node pool", {"node/pools", "Name"}},
      {"acl policy", {"acl/policies", "Name"}},
      {"var", {"vars", "Path"}}};
  const Source* source = argument == "NAME" || argument == "PATH"
                             ? lookup(kByFamily, command.name.substr(0, command.name.rfind(' ')))
                             : lookup(kByArgument, argument);
  return source == nullptr ? std::nullopt : std::optional(*source);
}

Result<Strings> ask_agent(const Invocation& invocation, const Source& source,
                          const std::string& typed) {
  alarm(2);                                        // A prompt must not hang with an agent.
  const bool is_by_name = source.list == "nodes";  // Their prefix is an id's.
  const Json listed =
      TRY(TRY(Session::open(invocation))
              .get(source.list,
                   is_by_name ? StringMap{} : StringMap{{"prefix", typed}, {"per_page", "200"}}));
  Strings names;
  for (const Json& item : items_of(listed))
    names.push_back(text_at(source.key == "name" ? at(item, "metadata") : item, source.key));
  return names;
}

Strings offers_of(const Command& command, const Strings& before, const std::string& typed) {
  const Flags flags = command.all_flags();
  Strings offers;
  if (typed.starts_with('-')) {
    for (const Flag& flag : flags) offers.push_back("-" + flag.name);
    return offers;
  }
  if (command.name == "completion") return {"bash", "zsh"};
  const Result<Invocation> invocation = Invocation::parse(flags, before);
  Strings arguments = split(command.arguments, " ");
  if (!invocation) return offers;  // A flag's value is due.
  const std::size_t given = invocation->arguments().size();
  if (given >= arguments.size() && !command.arguments.ends_with("...")) return offers;
  if (given == 0 && invocation->on("job") && arguments[0] == "ALLOC") arguments[0] = "JOB";
  const auto source = source_for(
      command, std::string(trim(arguments[std::min(given, arguments.size() - 1)], "[].")));
  return source ? ask_agent(*invocation, *source, typed).value_or(offers) : offers;
}

}  // namespace

int print_completions(const Commands& commands, Strings words) {
  if (words.empty()) return 1;
  const std::string typed = words.back();
  words.pop_back();
  Strings offers;
  if (const Command* command = find_command(commands, words)) {
    offers = offers_of(*command,
                       {words.begin() + std::ssize(split(command->name, " ")), words.end()}, typed);
  } else {
    for (const auto& [word, summary] :
         next_words(commands, words.empty() ? "" : join(words, " ") + " "))
      offers.push_back(word);
  }
  for (const std::string& offer : offers) {
    if (offer.starts_with(typed) && !contains(offer, "\n")) print("{}\n", offer);
  }
  return 0;
}

}  // namespace drover::cli
