#include "agent/addresses.h"

#include <re2/re2.h>

#include <algorithm>

#include "io/net/dialing.h"
#include "io/os/interfaces.h"
#include "lang/gotemplate/addresses.h"
#include "lang/gotemplate/template.h"

namespace drover::agent {

namespace {

enum class Wanted : std::uint8_t { kOneHost, kHosts, kOneWord, kOneOrNone };

Result<Strings> words_for(const std::string& text, Wanted wanted) {
  Result<std::string> filled = text;
  if (contains(text, "{{")) {
    TRY(gotemplate::Template::parse(text, {}, gotemplate::Dialect::kAddress));
    filled = gotemplate::fill_in_address(text, os::interface_addresses());
  }
  if (!filled) return unavailable("{}", filled.error().message);
  Strings words = split_at_commas(replace_all(*filled, " ", ","));
  const Error::Code code = contains(text, "{{") ? Error::Code::kUnavailable : Error::Code::kInvalid;
  if (words.empty() && wanted != Wanted::kOneOrNone)
    return fail(code, "{} gives nothing", quote(text));
  if (words.size() > 1 && wanted != Wanted::kHosts)
    return fail(code, "one is wanted, and there are several: {}", join(words, ", "));
  return words;
}

Result<std::string> address_of_host(const std::string& host) {
  static const RE2 kName(R"(([a-zA-Z0-9_-]+\.)*[a-zA-Z][a-zA-Z0-9_-]*\.?)");
  std::string bare(trim(host, "[]"));
  if (net::literal_addresses_of({{bare, 1}})) return bare;
  if (!RE2::FullMatch(host, kName))
    return invalid("{} is neither an address nor a host name", quote(host));
  return net::resolve_host(host).map_error([&](const Error& error) {
    return Error{Error::Code::kUnavailable, fmt::format("{}: {}", host, error.message)};
  });
}

Result<std::string> resolved(const std::string& text, Wanted wanted) {
  Strings results;
  for (std::string word : TRY(words_for(text, wanted))) {
    if (wanted <= Wanted::kHosts) word = TRY(address_of_host(word));
    if (wanted == Wanted::kOneOrNone && contains(word, ":") &&
        net::literal_addresses_of({{word, 1}}))
      word = fmt::format("[{}]", word);
    if (wanted == Wanted::kOneOrNone) TRY(net::parse_endpoint(word, 1));
    if (std::ranges::count(results, word) == 0) results.push_back(std::move(word));
  }
  return join(results, " ");
}

}  // namespace

Status resolve_addresses(formats::AgentConfig& config) {
  Status lack;
  std::vector<std::tuple<const char*, std::string*, Wanted>> settings{
      {"bind_addr", &config.bind_addr, Wanted::kOneHost},
      {"addresses.http", &config.addresses.http, Wanted::kHosts},
      {"addresses.rpc", &config.addresses.rpc, Wanted::kOneHost},
      {"advertise.http", &config.advertise.http, Wanted::kOneOrNone},
      {"advertise.rpc", &config.advertise.rpc, Wanted::kOneOrNone},
      {"client.network_interface", &config.client.network_interface, Wanted::kOneWord}};
  for (auto& [name, network] : config.client.host_network)
    settings.emplace_back("client.host_network.interface", &network.interface, Wanted::kOneWord);
  for (const auto& [key, setting, wanted] : settings) {
    if (setting->empty()) continue;
    if (const Result<std::string> text = resolved(*setting, wanted)) {
      *setting = *text;
    } else {
      lack = fail(text.error().code, "{}: {}", key, text.error().message);
      if (text.error().code == Error::Code::kInvalid) break;
    }
  }
  return lack;
}

}  // namespace drover::agent
