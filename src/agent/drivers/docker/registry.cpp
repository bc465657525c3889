#include "agent/drivers/docker/registry.h"

#include <re2/re2.h>

#include "base/base64.h"
#include "io/os/spawn.h"

namespace drover::client::docker {
namespace {

constexpr std::string_view kHub = "docker.io";
constexpr const char* kHubServer = "https://index.docker.io/v1/";  // As `docker login` names it.

std::string host_of(std::string_view server) {
  if (const std::size_t scheme = server.find("://"); scheme != std::string::npos)
    server.remove_prefix(scheme + 3);
  const std::string_view host = server.substr(0, server.find('/'));
  return std::string(host == "index.docker.io" ? kHub : host);
}

const Json& entry_for(const JsonObject& by_server, const std::string& registry) {
  static const Json kNone;
  const auto* found = std::ranges::find(by_server, registry,
                                        [](const auto& entry) { return host_of(entry.key()); });
  return found == by_server.end() ? kNone : found->value();
}

// The functions below return null if they find no credentials.

Result<Json> ask_helper(const std::string& helper, const std::string& registry,
                        const os::Flag& called_off) {
  const std::string program = "docker-credential-" + helper;
  const os::Fd question = TRY(os::file_holding(registry == kHub ? kHubServer : registry));
  os::Ends pipe = TRY(os::make_pipe());
  TRY(os::spawn({{program, "get"}, {question.get(), pipe.writer.get(), -1}}));
  pipe.writer.close();
  const std::string text = TRY(os::read_patiently(pipe.reader.get(), {30s, &called_off}));
  const Json answer = parse_json(text).value_or(nullptr);
  if (contains(text, "credentials not found")) return nullptr;
  if (!answer.is_object()) return unavailable("{} failed: {}", program, quote(trim(text)));
  if (text_at(answer, "Username") == "<token>")
    return JsonObject{{"identitytoken", at(answer, "Secret")}};
  return JsonObject{{"username", at(answer, "Username")}, {"password", at(answer, "Secret")}};
}

Result<Json> read_config(const std::string& path, const std::string& registry,
                         const os::Flag& called_off) {
  const Result<Json> config = parse_json(clean_text(TRY(os::read_file(path))));
  if (!config) return unavailable("{}: {}", path, config.error().message);
  const std::string helper =
      to_display_text(entry_for(fields_at(*config, "credHelpers"), registry));
  if (!helper.empty()) return ask_helper(helper, registry, called_off);
  const Json& entry = entry_for(fields_at(*config, "auths"), registry);
  if (is_empty(entry)) {
    const std::string store = text_at(*config, "credsStore");
    return store.empty() ? Json() : ask_helper(store, registry, called_off);
  }
  JsonObject found{{"username", at(entry, "username")},
                   {"password", at(entry, "password")},
                   {"identitytoken", at(entry, "identitytoken")}};
  if (const std::string joined = text_at(entry, "auth"); !joined.empty()) {
    const std::string pair = decode_base64(joined).value_or("");
    if (!contains(pair, ":"))
      return unavailable("{}: the auth for {} is malformed", path, registry);
    found["username"] = pair.substr(0, pair.find(':'));
    found["password"] = pair.substr(pair.find(':') + 1);
  }
  return found;
}

}  // namespace

Result<ImageName> ImageName::parse(std::string_view text) {
  static const RE2 kName(
      R"((?:https?://)?((?:\w[\w.-]*(?::\d+)?/)*\w[\w.-]*)(?::(\w[\w.-]*))?(?:@(\w+:[0-9a-fA-F]+))?)");
  ImageName name;
  std::string digest;
  if (!RE2::FullMatch(std::string(trim(text)), kName, &name.repository, &name.tag, &digest))
    return invalid("{} is not the name of an image", quote(text));
  if (!digest.empty()) name.tag = digest;
  if (name.tag.empty()) name.tag = "latest";
  return name;
}

std::string ImageName::text() const { return repository + (contains(tag, ":") ? "@" : ":") + tag; }

std::string ImageName::registry() const {
  const std::string first = split(repository, "/")[0];
  const bool is_host = first != repository &&
                       (first == "localhost" || first.find_first_of(".:") != std::string::npos);
  return is_host ? host_of(first) : std::string(kHub);
}

Result<std::string> credentials_for(const ImageName& image,
                                    const std::optional<formats::DockerAuth>& task_auth,
                                    const formats::DockerPlugin::Auth& plugin,
                                    const os::Flag& called_off) {
  Json found;
  const formats::DockerAuth own = task_auth.value_or(formats::DockerAuth{});
  if (!(own.username + own.password + own.email + own.server_address).empty())
    found = {{"username", own.username}, {"password", own.password}};
  if (found.is_null() && !plugin.config.empty())
    found = TRY(read_config(plugin.config, image.registry(), called_off));
  if (found.is_null() && !plugin.helper.empty())
    found = TRY(ask_helper(plugin.helper, image.registry(), called_off));
  if (found.is_null()) return "";
  const std::string& server = own.server_address;
  const std::string usual = image.registry() == kHub ? kHubServer : image.registry();
  found.get_object()["serveraddress"] = server.empty() ? usual : server;
  return encode_base64_url(to_text(found));
}

}  // namespace drover::client::docker
