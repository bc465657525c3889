#include <getopt.h>

#include <algorithm>

#include "programs/cli/command.h"

namespace drover::cli {
namespace {

Result<std::string> value_for(const Flag& flag, const char* given) {
  std::string value = given == nullptr ? "true" : given;
  if (!flag.value.empty()) return value;
  const std::optional<bool> on = parse_bool(value);
  if (!on) return invalid("the flag -{} takes true or false, not {}", flag.name, quote(value));
  return *on ? "true" : "false";
}

std::string suggest_flag(const std::string& typed, const Strings& names) {
  static const StringMap kSynonyms{{"-follow", "-f"}, {"-v", "-verbose"}, {"-force", "-now"},
                                   {"-t", "-json"},   {"-o", "-json"},    {"-y", "-yes"}};
  const std::string* meant = lookup(kSynonyms, typed);
  if (meant != nullptr && std::ranges::count(names, *meant) > 0)
    return fmt::format(" Did you mean {}?", quote(*meant));
  return typed.size() > 2 ? did_you_mean(typed, names) : "";
}

}  // namespace

Result<Invocation> Invocation::parse(const Flags& flags, Strings words, bool ends_in_command) {
  constexpr int kFirstFlag = 256;  // Above all that getopt returns for itself.
  std::vector<option> options;
  Strings names;
  for (const Flag& flag : flags) {
    options.push_back({flag.name.c_str(),
                       flag.value.empty() ? optional_argument : required_argument, nullptr,
                       kFirstFlag + static_cast<int>(options.size())});
    names.push_back("-" + flag.name);
  }
  options.emplace_back();
  words.insert(words.begin(), "drover");
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());

  Invocation result;
  optind = 0;
  while (true) {
    const auto at = static_cast<std::size_t>(std::max(optind, 1));
    const int code =
        getopt_long_only(static_cast<int>(argv.size()), argv.data(), "-:", options.data(), nullptr);
    if (code == -1) break;
    if (code == 1) {
      result.arguments_.emplace_back(optarg);
      if (ends_in_command && result.arguments_.size() == 2) break;
      continue;
    }
    const std::string typed = "-" + std::string(trim(split(words[at], "=")[0], "-"));
    if (code == ':') return invalid("the flag {} needs a value", typed);
    // getopt would take any prefix, and `-p` must not turn into `-purge`.
    if (code < kFirstFlag || names[code - kFirstFlag] != typed) {
      return invalid("the flag {} is unknown or not supported.{}", typed,
                     suggest_flag(typed, names));
    }
    const Flag& flag = flags[code - kFirstFlag];
    result.values_[flag.name].push_back(TRY(value_for(flag, optarg)));
  }
  result.arguments_.insert(result.arguments_.end(), words.begin() + optind, words.end());
  return result;
}

std::string Invocation::value(std::string_view flag, std::string_view fallback) const {
  const Strings* all = lookup(values_, flag);
  return all == nullptr ? std::string(fallback) : all->back();
}

Strings Invocation::values(std::string_view flag) const {
  const Strings* all = lookup(values_, flag);
  return all == nullptr ? Strings{} : *all;
}

Result<std::int64_t> Invocation::number(std::string_view flag, std::int64_t fallback) const {
  if (!given(flag)) return fallback;
  const std::int64_t number = parse_integer<std::int64_t>(value(flag)).value_or(-1);
  if (number < 0)
    return invalid("the flag -{} takes a whole number, not {}", flag, quote(value(flag)));
  return number;
}

Result<StringMap> Invocation::pairs(std::string_view flag) const {
  StringMap pairs;
  for (const std::string& pair : values(flag)) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos)
      return invalid("the flag -{} takes KEY=VALUE, not {}", flag, quote(pair));
    pairs[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return pairs;
}

}  // namespace drover::cli
