// What a shell offers at the Tab key.

#include <unistd.h>

#include <algorithm>

#include "agent/api/types/acl.h"
#include "agent/api/types/allocs.h"
#include "agent/api/types/deployments.h"
#include "agent/api/types/evals.h"
#include "agent/api/types/job_sets.h"
#include "agent/api/types/nodes.h"
#include "agent/api/types/scopes.h"
#include "agent/api/types/variables.h"
#include "programs/cli/help.h"
#include "programs/cli/output.h"
#include "programs/cli/session.h"

namespace drover::cli {
namespace {

struct Source {
  std::string list;
  std::string (*name_of)(const Json& item);
};

template <class T, std::string T::* Name>
std::string name_in(const Json& item) {
  return from_json<T>(item).*Name;
}

std::string name_of_set(const Json& item) { return from_json<types::JobSet>(item).metadata.name; }

// An argument's name in the usage line says what it is.
std::optional<Source> source_for(const Command& command, const std::string& argument) {
  static const std::map<std::string, Source, std::less<>> kByArgument{
      {"JOB", {"jobs", name_in<types::JobStub, &types::JobStub::ID>}},
      {"ID", {"jobs", name_in<types::JobStub, &types::JobStub::ID>}},
      {"ALLOC", {"allocations", name_in<types::AllocationStub, &types::AllocationStub::ID>}},
      {"EVAL", {"evaluations", name_in<types::Evaluation, &types::Evaluation::ID>}},
      {"DEPLOYMENT", {"deployments", name_in<types::Deployment, &types::Deployment::ID>}},
      {"NODE", {"nodes", name_in<types::NodeStub, &types::NodeStub::Name>}},
      {"ACCESSOR", {"acl/tokens", name_in<types::Token, &types::Token::AccessorID>}}};
  static const std::map<std::string, Source, std::less<>> kByFamily{
      {"jobset", {"jobsets", name_of_set}},
      {"namespace", {"namespaces", name_in<types::Scope, &types::Scope::Name>}},
      {"node pool", {"node/pools", name_in<types::Scope, &types::Scope::Name>}},
      {"acl policy", {"acl/policies", name_in<types::Policy, &types::Policy::Name>}},
      {"var", {"vars", name_in<types::Variable, &types::Variable::Path>}}};
  const Source* source = argument == "NAME" || argument == "PATH"
                             ? lookup(kByFamily, command.name.substr(0, command.name.rfind(' ')))
                             : lookup(kByArgument, argument);
  return source == nullptr ? std::nullopt : std::optional(*source);
}

Result<Strings> ask_agent(const Invocation& invocation, const Source& source,
                          const std::string& typed) {
  alarm(2);  // An agent that hangs must not hang the shell's prompt.
  // The API matches a node's prefix against ids, not names.
  const bool is_by_name = source.list == "nodes";
  const Json listed =
      TRY(TRY(Session::open(invocation))
              .get(source.list,
                   is_by_name ? StringMap{} : StringMap{{"prefix", typed}, {"per_page", "200"}}));
  Strings names;
  for (const Json& item : items_of(listed)) names.push_back(source.name_of(item));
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
  if (!invocation) return offers;  // The next word is a flag's value.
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
