#include "core/node/credentials/vault_api.h"

#include <algorithm>

#include "base/certificates.h"
#include "base/json_type.h"

namespace drover::node {
namespace {

constexpr std::array<std::string_view, 3> kVerbNames{"read", "list", "write"};

Duration seconds_at(const Json& object, std::string_view key) {
  constexpr std::int64_t kTenYears = 315'360'000;
  return std::chrono::seconds(std::clamp<std::int64_t>(integer_at(object, key), 0, kTenYears));
}

}  // namespace

Result<SecretRequest> SecretRequest::of(std::string_view path, const Strings& pairs) {
  constexpr std::size_t kLongestPath = 2048;
  constexpr std::size_t kMostData = 64U << 10U;
  SecretRequest request{pairs.empty() ? Verb::kRead : Verb::kWrite,
                        std::string(trim(trim(path), "/"))};
  if (request.path.empty() || request.path.size() > kLongestPath || contains(request.path, "\n"))
    return invalid("a path in Vault takes one line of 1 to {} bytes", kLongestPath);
  if (join(pairs, "").size() > kMostData)
    return invalid("a write has a limit of {} KiB", kMostData >> 10U);
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos && !trim(pair).empty())
      return invalid("an argument is not a k=v pair");
    if (equals != std::string::npos)
      request.data[std::string(trim(pair.substr(0, equals)))] = trim(pair.substr(equals + 1));
  }
  return request;
}

model::Query SecretRequest::query() const {
  std::string name = fmt::format("{} {}", kVerbNames.at(static_cast<std::size_t>(verb)), path);
  if (verb == Verb::kWrite) name += "\n" + json_text(data);
  return {model::Query::Kind::kSecret, "", std::move(name)};
}

SecretRequest SecretRequest::in(const model::Query& query) {
  const Strings lines = split(query.name, "\n");
  const std::size_t space = lines[0].find(' ');
  SecretRequest request{static_cast<Verb>(std::ranges::find(kVerbNames, lines[0].substr(0, space)) -
                                          kVerbNames.begin()),
                        lines[0].substr(space + 1)};
  const Json data = parse_json(lines.size() > 1 ? lines[1] : "{}").value_or(Json());
  for (const auto& item : members_of(data))
    request.data[item.key()] = to_display_text(item.value());
  return request;
}

std::string SecretRequest::label() const {
  return fmt::format("vault.{}({})", kVerbNames.at(static_cast<std::size_t>(verb)), path);
}

std::string SecretRequest::mount_path() const {
  return "sys/internal/ui/mounts/" + split(path, "?")[0];
}

void SecretRequest::fill_in(CallVault& call, const std::string& versioned_mount) const {
  const bool is_versioned = !versioned_mount.empty() && (path + "/").starts_with(versioned_mount);
  const std::string rest = path.substr(std::min(versioned_mount.size(), path.size()));
  const bool is_of_metadata = (rest + "/").starts_with("metadata/");
  call.method = verb == Verb::kWrite ? "PUT" : "GET";
  call.path = path;
  if (is_versioned && !is_of_metadata && (verb == Verb::kList || !rest.starts_with("data/")))
    call.path = versioned_mount + (verb == Verb::kList ? "metadata/" : "data/") + rest;
  if (verb == Verb::kList) call.path += "?list=true";
  if (verb != Verb::kWrite) return;
  call.body = is_versioned && !is_of_metadata ? fmt::format(R"({{"data":{}}})", json_text(data))
                                              : json_text(data);
}

std::string versioned_mount_in(const Json& answer) {
  const Json& mount = at(answer, "data");
  const bool is_versioned =
      text_at(mount, "type") == "kv" && text_at(at(mount, "options"), "version") == "2";
  return is_versioned ? text_at(mount, "path") : "";
}

Grant grant_in(const Json& answer) {
  const Json& auth = at(answer, "auth");
  const Json& terms = auth.is_object() ? auth : answer;
  Grant grant{text_at(answer, "lease_id"), text_at(auth, "client_token"),
              seconds_at(terms, "lease_duration"), flag_at(terms, "renewable")};
  // Without a lease, the duration is only advice on when to read again.
  return grant.lease.empty() && grant.token.empty() ? Grant{} : grant;
}

Duration refresh_interval(const SecretRequest& request, const Json& answer, Instant wall) {
  const Json& data = at(answer, "data");
  const bool is_rotated =
      !at(data, "rotation_period").is_null() || !at(data, "rotation_schedule").is_null();
  if (is_rotated && at(data, "ttl").is_number()) return seconds_at(data, "ttl") + 1s;
  Duration life = seconds_at(answer, "lease_duration");
  if (request.verb == SecretRequest::Verb::kWrite) {
    if (const auto validity = validity_of(text_at(data, "certificate")))
      life = validity->second - wall;
  }
  return life > 0s ? std::max<Duration>(life / 100 * 85, 1s) : 5min;
}

bool is_refusal(const Reply& reply) {
  return (reply.status == 400 || (reply.status >= 403 && reply.status <= 405)) &&
         parse_json(reply.body).value_or(Json()).is_object();
}

bool says_token_has_ended(const Reply& reply) {
  return reply.status == 403 && contains(reply.body, "invalid token");
}

std::string describe_failure(const Reply& reply) {
  constexpr std::size_t kLongest = 300;
  if (reply.status == 0) return "Vault does not answer: " + reply.body;
  const Json answer = parse_json(reply.body).value_or(Json());
  Strings words;
  for (const Json& error : items_at(answer, "errors")) {
    const std::string text = replace_all(to_display_text(error), "1 error occurred:", "");
    words.emplace_back(trim(replace_all(replace_all(text, "\n", ""), "\t*", "")));
  }
  if (reply.status / 100 == 2) return "What came is not an answer of Vault's";
  if (words.empty())
    return reply.status == 404 ? "Vault has nothing there"
                               : fmt::format("Vault answers {}", reply.status);
  return fmt::format("Vault answers {}: {}", reply.status, abbreviate(join(words, "; "), kLongest));
}

}  // namespace drover::node
