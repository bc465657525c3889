#include "programs/cli/help.h"

#include <algorithm>
#include <set>

#include "programs/cli/output.h"

namespace drover::cli {
namespace {

constexpr int kCommandNotFound = 127;  // As from a shell, and from Nomad.

const StringMap kFamilies{{"acl", "Say who may do what"},
                          {"acl auth-method", "Trust the tokens of other issuers"},
                          {"acl binding-rule", "Give rights to those who sign in"},
                          {"acl policy", "Write the rules that tokens carry"},
                          {"acl role", "Name sets of policies"},
                          {"acl token", "Make and revoke tokens"},
                          {"alloc", "Look at, enter, restart or stop one allocation"},
                          {"config", "Check an agent's configuration"},
                          {"deployment", "Follow and steer rolling updates"},
                          {"eval", "Read the record of scheduling passes"},
                          {"job", "Run, change, inspect and stop jobs"},
                          {"job periodic", "Launch a periodic job out of turn"},
                          {"job tag", "Name a version of a job, and so keep it"},
                          {"jobset", "Run groups of batch jobs that start, fail and finish as one"},
                          {"lifecycle", "Hold AWS termination hooks until nodes are drained"},
                          {"namespace", "Keep teams' jobs apart"},
                          {"node", "Inspect, drain and taint machines"},
                          {"node intro", "Let a new node join"},
                          {"node meta", "Read and change a node's meta"},
                          {"node pool", "Group nodes into pools"},
                          {"operator", "Back up the cluster, and configure its scheduler"},
                          {"operator raft", "List the servers as Nomad does"},
                          {"operator scheduler", "Read and change the scheduler's settings"},
                          {"operator root", "Manage the root keys"},
                          {"operator root keyring", "List, rotate and remove root keys"},
                          {"setup", "Prepare another service for this cluster"},
                          {"operator snapshot", "Save and restore the cluster's state"},
                          {"scaling", "Read scaling policies"},
                          {"scaling policy", "Read scaling policies"},
                          {"server", "List and remove servers"},
                          {"service", "Read the catalog of services"},
                          {"system", "Collect what has ended"},
                          {"tls", "Make certificates"},
                          {"tls ca", "Make a certificate authority"},
                          {"tls cert", "Make a certificate"},
                          {"var", "Keep encrypted variables"},
                          {"zone", "See how zones and their brakes stand"}};

constexpr std::string_view kFirstSteps = R"(
To begin:
  drover agent -dev &     A cluster of one, with its page at http://127.0.0.1:4646/ui/
  drover job init         Write an example job
  drover job run FILE     Run it
  drover why ID           Ask what anything waits for
)";

void print_flags(std::string_view title, const Flags& flags) {
  if (!flags.empty()) print_heading(title);
  for (const Flag& flag : flags) print("  {:<24} {}\n", flag_usage(flag), flag.help);
}

// The word may be misspelt, or belong to another family.
std::string suggest(const Commands& commands, const std::string& family, const std::string& word) {
  Strings names;
  for (const auto& [name, summary] : next_words(commands, family)) names.push_back(name);
  // Each word, and what it may stand for, the likeliest first.
  static const StringMap kSynonyms{{"ls", "list status"},
                                   {"ps", "status"},
                                   {"list", "status"},
                                   {"show", "status info"},
                                   {"get", "status info"},
                                   {"describe", "status info"},
                                   {"info", "status"},
                                   {"status", "info"},
                                   {"rm", "delete purge stop"},
                                   {"delete", "purge stop"},
                                   {"stop", "delete"},
                                   {"kill", "stop"},
                                   {"set", "put"},
                                   {"apply", "run"},
                                   {"submit", "run"},
                                   {"cordon", "eligibility"},
                                   {"uncordon", "eligibility"}};
  const Strings meanings = kSynonyms.contains(word) ? split(kSynonyms.at(word), " ") : Strings{};
  const auto meant = std::ranges::find_first_of(meanings, names);
  if (meant != meanings.end()) return fmt::format(" Did you mean {}?", quote(*meant));
  const auto longer = std::ranges::find_if(
      names, [&](const std::string& name) { return word.size() > 3 && name.starts_with(word); });
  if (longer != names.end()) return fmt::format(" Did you mean {}?", quote(*longer));

  if (std::string near = did_you_mean(word, names); !near.empty()) return near;
  std::set<std::string> elsewhere;
  for (const Command& command : commands) {
    const std::size_t at = (command.name + " ").find(" " + word + " ");
    if (at != std::string::npos && command.name.starts_with(family))
      elsewhere.insert(quote(command.name.substr(0, at + 1 + word.size())));
  }
  return elsewhere.empty()
             ? ""
             : fmt::format(" Did you mean {}?", join({elsewhere.begin(), elsewhere.end()}, " or "));
}

}  // namespace

std::string usage_line(std::string_view called, const Command& command) {
  return std::string(trim(fmt::format("Usage: {} [options] {}", called, command.arguments)));
}

std::string flag_usage(const Flag& flag) {
  return "-" + flag.name + (flag.value.empty() ? "" : "=" + flag.value);
}

void print_help(std::string_view called, const Command& command) {
  print("{}\n\n{}.\n", usage_line(called, command), command.summary);
  if (!command.details.empty()) print("\n{}\n", command.details);
  if (!command.examples.empty()) print_heading("Examples:");
  for (const Example& example : command.examples)
    print("  # {}\n  {}\n", example.purpose, example.line);
  print_flags("Options:", command.own_flags());
  print_flags("General options:", command.uses_api ? api_flags() : Flags{});
}

StringMap next_words(const Commands& commands, const std::string& family) {
  StringMap words;
  for (const Command& command : commands) {
    if (!command.name.starts_with(family)) continue;
    const std::string word = split(command.name.substr(family.size()), " ")[0];
    words[word] = command.name == family + word ? command.summary : kFamilies.at(family + word);
  }
  return words;
}

int list_commands(const Commands& commands, const Strings& words) {
  std::string family;
  auto word = words.begin();
  for (; word != words.end() && !next_words(commands, family + *word + " ").empty(); ++word)
    family += *word + " ";
  const bool is_asked = word != words.end() && (asks_for_help(*word) || *word == "help");
  if (word != words.end() && !is_asked) {
    print_error(word->starts_with('-')
                    ? fmt::format("the flag {} must come after a command", quote(*word))
                    : fmt::format("the command {} is unknown or not supported yet.{}",
                                  quote(family + *word), suggest(commands, family, *word)));
    complain("For a list, run: drover {}-help\n", family);
    return family.empty() && !word->starts_with('-') ? kCommandNotFound : 1;
  }
  std::string text =
      fmt::format("Usage: drover {}COMMAND [options] [arguments]\n\nCommands:\n", family);
  for (const auto& [name, summary] : next_words(commands, family))
    text += fmt::format("  {:<13} {}\n", name, summary);
  if (family.empty()) text += kFirstSteps;
  write_text(is_asked ? stdout : stderr, text +
                                             "\nEach command has -help, with examples. One that "
                                             "fails exits 1, unless that says more.\n");
  return is_asked ? 0 : 1;
}

}  // namespace drover::cli
