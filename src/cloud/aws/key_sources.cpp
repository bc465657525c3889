// The places where AWS's own tools look for keys.

#include <boost/property_tree/ini_parser.hpp>
#include <sstream>

#include "cloud/aws/credentials.h"
#include "cloud/aws/replies.h"
#include "net/instance_metadata.h"
#include "os/files.h"
#include "os/system.h"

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

Result<Keys> from_web_identity(const Region& region) {
  const std::string action = "AssumeRoleWithWebIdentity";
  const HttpRequest request = region.query(
      kSts, action,
      {{"RoleArn", variable("AWS_ROLE_ARN")},
       {"RoleSessionName", variable("AWS_ROLE_SESSION_NAME", "drover-lifecycle")},
       {"WebIdentityToken", TRY(os::read_value(variable("AWS_WEB_IDENTITY_TOKEN_FILE")))}});
  return keys_in(at(TRY(read_xml_reply(action, TRY(send(request)))), "Credentials"));
}

// kNotFound if the file or the profile is not there.
Result<Keys> from_shared_file() {
  const std::string file =
      variable("AWS_SHARED_CREDENTIALS_FILE", variable("HOME") + "/.aws/credentials");
  const std::string name = variable("AWS_PROFILE", "default");
  if (std::error_code ignored; !std::filesystem::exists(file, ignored))
    return not_found("there is no {}", file);
  boost::property_tree::ptree profiles;
  try {
    std::istringstream text(clean_text(TRY(os::read_file(file))));
    read_ini(text, profiles);
  } catch (const boost::property_tree::ini_parser_error& error) {
    return invalid("{}:{}: {}", file, error.line(), error.message());
  }
  const auto found = profiles.find(name);
  if (found == profiles.not_found()) return not_found("{} has no profile {}", file, quote(name));
  StringMap profile;
  for (const auto& [key, value] : found->second) profile[ascii_lower(key)] = value.data();
  for (const char* key : {"role_arn", "credential_process", "sso_session", "sso_start_url"}) {
    if (profile.contains(key))
      return invalid("{}: {} in the profile {} is not supported", file, key, quote(name));
  }
  if (profile["aws_access_key_id"].empty() || profile["aws_secret_access_key"].empty())
    return invalid("{}: the profile {} needs aws_access_key_id and aws_secret_access_key", file,
                   quote(name));
  return Keys{profile["aws_access_key_id"], profile["aws_secret_access_key"],
              profile["aws_session_token"]};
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

}  // namespace

Result<KeySource> find_key_source(const Region& region, bool only_shared_file) {
  if (!only_shared_file) {
    if (TRY(is_set_with("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"))) return from_environment;
    if (TRY(is_set_with("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN")))
      return [region] { return from_web_identity(region); };
  }
  const Result<Keys> shared = from_shared_file();
  if (shared) return from_shared_file;
  if (shared.error().code != Error::Code::kNotFound || only_shared_file ||
      !variable("AWS_PROFILE").empty())
    return invalid("no AWS credentials: {}", shared.error().message);
  if (const std::string path = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); !path.empty())
    return container_at("http://169.254.170.2" + path);
  if (const std::string url = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"); !url.empty())
    return container_at(url);
  if (ascii_lower(variable("AWS_EC2_METADATA_DISABLED")) != "true") return from_instance_metadata;
  return invalid(
      "no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or another source in "
      "docs/aws.md");
}

}  // namespace drover::cloud::aws
