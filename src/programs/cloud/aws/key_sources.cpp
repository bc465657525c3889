// The places where AWS's own tools look for keys.

#include "io/net/instance_metadata.h"
#include "io/os/files.h"
#include "io/os/spawn.h"
#include "io/os/system.h"
#include "programs/cloud/aws/credentials.h"
#include "programs/cloud/aws/profiles.h"
#include "programs/cloud/aws/replies.h"

namespace drover::cloud::aws {
namespace {

using os::variable;

Keys keys_in(const Json& json) {
  return {text_at(json, "AccessKeyId"), text_at(json, "SecretAccessKey"),
          text_at(json, "SessionToken") + text_at(json, "Token"),
          parse_instant(text_at(json, "Expiration"))};
}

Result<Keys> from_environment() {
  return Keys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
              variable("AWS_SESSION_TOKEN")};
}

constexpr const char* kSessionName = "drover-lifecycle";

// `role` has the parameters that both ways of assuming one share.
Result<Keys> from_web_identity(const Region& region, StringMap role, const std::string& file) {
  const std::string action = "AssumeRoleWithWebIdentity";
  role["WebIdentityToken"] = TRY(os::read_value(file));
  const HttpRequest request = region.query(kSts, action, std::move(role));
  return keys_in(at(TRY(read_xml_reply(action, TRY(send(request)))), "Credentials"));
}

Result<Keys> from_role(const Region& region, const StringMap& role, const KeySource& source) {
  const std::string action = "AssumeRole";
  const HttpRequest request =
      signed_with(TRY(source()), region, kSts, region.query(kSts, action, role));
  return keys_in(at(TRY(read_xml_reply(action, TRY(send(request)))), "Credentials"));
}

// The command's output never appears in an error, since it may hold keys.
Result<Keys> from_process(const std::string& command) {
  const Result<std::string> text = os::output_of(
      {.arguments = {"/bin/sh", "-c", command}, .has_own_session = false}, {30s, &aborted()});
  if (!text) return unavailable("credential_process: {}", text.error().message);
  const Json json = parse_json(*text).value_or(nullptr);
  if (at(json, "Version") != Json(1))
    return unavailable(R"(credential_process printed no JSON with "Version": 1)");
  return keys_in(json);
}

Result<Keys> from_container(const std::string& url) {
  HttpRequest request{.url = url, .timeout = 2s, .proxy = ""};
  const std::string file = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const std::string token =
      file.empty() ? variable("AWS_CONTAINER_AUTHORIZATION_TOKEN") : TRY(os::read_value(file));
  if (!token.empty()) request.headers["Authorization"] = token;
  return keys_in(TRY(read_json_reply("the container endpoint", TRY(send(request)))));
}

// The token would travel in the clear, so plain HTTP is only for this machine, ECS and EKS.
Result<KeySource> container_at(const std::string& address) {
  const net::Url url = TRY(net::parse_url(address));
  const Strings local{"localhost", "::1", "169.254.170.2", "169.254.170.23", "fd00:ec2::23"};
  if (url.scheme != "https" && std::ranges::count(local, url.host) == 0 &&
      !(url.host_is_address && url.host.starts_with("127.")))
    return invalid("the container endpoint {} must use https, or be on loopback", quote(address));
  return [address] { return from_container(address); };
}

Result<Keys> from_instance_metadata() {
  const std::string roles = "iam/security-credentials/";
  const std::string role = split(TRY(net::read_instance_metadata(roles)), "\n")[0];
  return keys_in(TRY(parse_json(TRY(net::read_instance_metadata(roles + role)))));
}

// Whether `first` is set, in which case `second` must be too.
Result<bool> is_set_with(const std::string& first, const std::string& second) {
  if (variable(first).empty()) return false;
  if (variable(second).empty()) return invalid("{} is set, and {} is not", first, second);
  return true;
}

// kNotFound if none is configured.
Result<KeySource> container_source() {
  if (const std::string path = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); !path.empty())
    return container_at("http://169.254.170.2" + path);
  if (const std::string url = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"); !url.empty())
    return container_at(url);
  return not_found("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI and _FULL_URI are not set");
}

bool may_ask_instance() { return ascii_lower(variable("AWS_EC2_METADATA_DISABLED")) != "true"; }

Result<KeySource> source_named(const std::string& name) {
  if (name == "EcsContainer") return container_source();
  if (name == "Ec2InstanceMetadata" && may_ask_instance()) return from_instance_metadata;
  if (name == "Environment" && TRY(is_set_with("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")))
    return from_environment;
  return invalid("the credential_source {} is unknown, or not available", quote(name));
}

Result<KeySource> profile_source(const Region& region, const std::string& name, int depth);

Result<KeySource> role_source(const Region& region, StringMap profile, int depth) {
  constexpr int kLongestChain = 8;
  StringMap role{{"RoleArn", profile["role_arn"]},
                 {"RoleSessionName", profile["role_session_name"]},
                 {"DurationSeconds", profile["duration_seconds"]}};
  if (role["RoleSessionName"].empty()) role["RoleSessionName"] = kSessionName;
  if (const std::string file = profile["web_identity_token_file"]; !file.empty())
    return [=] { return from_web_identity(region, role, file); };
  if (profile["source_profile"].empty() == profile["credential_source"].empty())
    return invalid("role_arn needs either source_profile or credential_source");
  if (depth == kLongestChain) return invalid("source_profile goes round in a circle");
  role["ExternalId"] = profile["external_id"];
  const Result<KeySource> source =
      profile["source_profile"].empty()
          ? source_named(profile["credential_source"])
          : profile_source(region, profile["source_profile"], depth + 1);
  if (!source) return invalid("{}", source.error().message);
  return [=] { return from_role(region, role, *source); };
}

// kNotFound if the profile is not there, or says nothing of keys.
Result<KeySource> profile_source(const Region& region, const std::string& name, int depth) {
  StringMap profile = TRY(read_profile(name));
  for (const char* key : {"use_fips_endpoint", "use_dualstack_endpoint"}) {
    if (ascii_lower(profile[key]) == "true")
      return invalid(
          "{} in the profile {} is not supported: name those endpoints in AWS_ENDPOINT_URL_*", key,
          quote(name));
  }
  const Keys keys{profile["aws_access_key_id"], profile["aws_secret_access_key"],
                  profile["aws_session_token"]};
  // A profile that is the source of a role gives its own keys, even if it names a role too.
  if (!profile["role_arn"].empty() && (depth == 0 || keys.id.empty())) {
    if (profile.contains("mfa_serial"))
      return invalid("mfa_serial in the profile {} is not supported", quote(name));
    Result<KeySource> source = role_source(region, std::move(profile), depth);
    if (source || depth > 0) return source;
    return invalid("the profile {}: {}", quote(name), source.error().message);
  }
  for (const char* key : {"sso_session", "sso_start_url", "login_session"}) {
    if (profile.contains(key))
      return invalid("{} in the profile {} is not supported: use credential_process", key,
                     quote(name));
  }
  if (!keys.id.empty() && !keys.secret.empty()) return [keys] { return Result<Keys>(keys); };
  if (const std::string command = profile["credential_process"]; !command.empty())
    return [command] { return from_process(command); };
  return fail(
      keys.id.empty() && keys.secret.empty() ? Error::Code::kNotFound : Error::Code::kInvalid,
      "the profile {} needs aws_access_key_id and aws_secret_access_key, role_arn or "
      "credential_process",
      quote(name));
}

}  // namespace

Result<KeySource> find_key_source(const Region& region, bool only_shared_file) {
  if (!only_shared_file) {
    if (TRY(is_set_with("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))) return from_environment;
    if (TRY(is_set_with("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"))) {
      const StringMap role{{"RoleArn", variable("AWS_ROLE_ARN")},
                           {"RoleSessionName", variable("AWS_ROLE_SESSION_NAME", kSessionName)}};
      return
          [=] { return from_web_identity(region, role, variable("AWS_WEB_IDENTITY_TOKEN_FILE")); };
    }
  }
  const auto shared = [region] {
    return profile_source(region, variable("AWS_PROFILE", "default"), 0);
  };
  const Result<KeySource> found = shared();
  // The files are read again each time, since they may be rewritten.
  if (found) return [shared]() -> Result<Keys> { return TRY(shared())(); };
  const bool is_misnamed =
      !variable("AWS_PROFILE").empty() && !read_profile(variable("AWS_PROFILE"));
  if (found.error().code != Error::Code::kNotFound || only_shared_file || is_misnamed)
    return invalid("no AWS credentials: {}", found.error().message);
  if (Result<KeySource> container = container_source();
      container || container.error().code != Error::Code::kNotFound)
    return container;
  if (may_ask_instance()) return from_instance_metadata;
  return invalid(
      "no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or another source in "
      "docs/aws.md");
}

}  // namespace drover::cloud::aws
