#include "programs/lifecycle/cloud/kubernetes/access.h"

#include "base/base64.h"
#include "formats/manifest/yaml.h"
#include "io/os/system.h"

namespace drover::cloud::kubernetes {
namespace {

// A value that YAML may have read as a number.
std::string word_at(const Json& object, std::string_view key) {
  return to_display_text(at(object, key));
}

class Kubeconfig {
 public:
  Kubeconfig(Json config, os::Path folder)
      : config_(std::move(config)), folder_(std::move(folder)) {}

  [[nodiscard]] Result<Access> access() const {
    if (word_at(config_, "current-context").empty()) return invalid("it has no current-context");
    const Json context = TRY(entry("context", word_at(config_, "current-context")));
    const Json cluster = TRY(entry("cluster", word_at(context, "cluster")));
    const Json user =
        word_at(context, "user").empty() ? nullptr : TRY(entry("user", word_at(context, "user")));
    for (const char* key :
         {"auth-provider", "username", "password", "as", "as-groups", "as-uid", "as-user-extra"}) {
      if (!is_empty(at(user, key))) return invalid("{} is not supported", key);
    }
    Access access{
        .server = std::string(trim(word_at(cluster, "server"), "/")),
        .tls = {TRY(pem(cluster, "certificate-authority")), TRY(pem(user, "client-certificate")),
                TRY(pem(user, "client-key")), word_at(cluster, "tls-server-name"),
                flag_at(cluster, "insecure-skip-tls-verify")},
        .token = word_at(user, "token")};
    if (!access.server.starts_with("https://") && !access.server.starts_with("http://"))
      return invalid("the server {} must begin with https://", quote(access.server));
    if (access.tls.certificate.empty() != access.tls.key.empty())
      return invalid("client-certificate and client-key must come together");
    if (const std::string proxy = word_at(cluster, "proxy-url"); !proxy.empty())
      access.proxy = proxy;
    if (const std::string file = word_at(user, "tokenFile"); !file.empty())
      access.token_file = folder_ / file;
    if (!is_empty(at(user, "exec"))) access.plugin = TRY(plugin(at(user, "exec"), access));
    return access;
  }

 private:
  [[nodiscard]] Result<Json> entry(const std::string& kind, const std::string& name) const {
    for (const Json& each : items_at(config_, kind + "s")) {
      if (word_at(each, "name") == name) return at(each, kind);
    }
    return invalid("it has no {} {}", kind, quote(name));
  }

  [[nodiscard]] Result<std::string> pem(const Json& object, const std::string& key) const {
    const std::string data = word_at(object, key + "-data");
    if (data.empty())
      return word_at(object, key).empty() ? std::string()
                                          : os::read_file(folder_ / word_at(object, key));
    if (const std::optional<std::string> decoded = decode_base64(trim(data))) return *decoded;
    return invalid("{}-data is not base64", key);
  }

  [[nodiscard]] Result<os::Program> plugin(const Json& exec, const Access& access) const {
    const std::string command = word_at(exec, "command");
    if (command.empty()) return invalid("exec has no command");
    if (word_at(exec, "interactiveMode") == "Always")
      return invalid("interactiveMode: Always is not supported");
    os::Program program{
        .arguments = {contains(command, "/") ? (folder_ / command).native() : command},
        .has_own_session = false};
    for (const Json& argument : items_at(exec, "args"))
      program.arguments.push_back(to_display_text(argument));
    for (const Json& each : items_at(exec, "env"))
      program.variables[word_at(each, "name")] = word_at(each, "value");
    JsonObject spec{{"interactive", false}};
    if (flag_at(exec, "provideClusterInfo")) {
      spec["cluster"] =
          JsonObject{{"server", access.server},
                     {"certificate-authority-data", encode_base64(access.tls.authorities)}};
    }
    program.variables["KUBERNETES_EXEC_INFO"] = to_text(JsonObject{
        {"apiVersion", word_at(exec, "apiVersion")}, {"kind", "ExecCredential"}, {"spec", spec}});
    return program;
  }

  Json config_;
  os::Path folder_;  // Its paths are relative to this.
};

}  // namespace

Result<Access> read_kubeconfig(const os::Path& file) {
  const hcl::Source source(file, TRY(os::read_file(file)));
  const std::vector<formats::Document> documents = TRY(formats::read_yaml(source));
  if (documents.size() != 1) return invalid("{} must hold one kubeconfig", file.native());
  Result<Access> access =
      Kubeconfig(documents[0].value, std::filesystem::absolute(file).parent_path()).access();
  if (!access) return invalid("{}: {}", file.native(), access.error().message);
  return access;
}

bool is_in_a_pod() { return !os::variable("KUBERNETES_SERVICE_HOST").empty(); }

Result<Access> access_of_this_pod() {
  if (!is_in_a_pod())
    return invalid("this is no Kubernetes pod, so give --local-mode with a kubeconfig file");
  const os::Path folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  const net::Endpoint server = TRY(net::parse_endpoint(
      net::Endpoint{os::variable("KUBERNETES_SERVICE_HOST"),
                    parse_integer<int>(os::variable("KUBERNETES_SERVICE_PORT", "443")).value_or(0)}
          .text(),
      443));
  return Access{.server = "https://" + server.text(),
                .tls = {TRY(os::read_file(folder / "ca.crt"))},
                .token_file = folder / "token"};
}

}  // namespace drover::cloud::kubernetes
