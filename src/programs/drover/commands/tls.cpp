// Commands that make certificates. The files are named as Nomad names them.

#include "io/net/tls.h"

#include <fcntl.h>

#include "base/certificates.h"
#include "io/os/files.h"
#include "io/os/system.h"
#include "programs/cli/command.h"
#include "programs/cli/output.h"

namespace drover::cli {
namespace {

Status write_new(const std::string& name, std::string_view text, mode_t mode) {
  return os::write_all(TRY(os::open_file(name, O_WRONLY | O_CREAT | O_EXCL, mode)).get(), text);
}

ExitCode save(const std::string& stem, const KeyPair& pair) {
  const std::string certificate = stem + ".pem";
  const std::string key = stem + "-key.pem";
  for (const std::string& name : {certificate, key}) {
    if (std::error_code ignored; std::filesystem::exists(name, ignored))
      return invalid("{} exists already: move it away first", name);
  }
  TRY(write_new(key, pair.key, 0600));
  TRY(write_new(certificate, pair.certificate, 0644));
  print("Certificate saved to {}\nKey saved to {}\n", certificate, key);
  return 0;
}

Result<int> days_of(const Invocation& invocation, int usual) {
  return static_cast<int>(std::min<std::int64_t>(TRY(invocation.number("days", usual)),
                                                 std::numeric_limits<int>::max()));
}

ExitCode create_authority(const Invocation& invocation) {
  // A unique name tells this CA from its successor while both are trusted.
  const std::string usual_name = fmt::format("Drover Agent CA {:016x}", os::random_seed());
  return save("nomad-agent-ca", TRY(make_authority({invocation.value("common-name", usual_name),
                                                    TRY(days_of(invocation, 1825)), os::wall_time(),
                                                    make_key(KeyType::kEcdsa)})));
}

Result<KeyPair> authority_in(const Invocation& invocation) {
  if (!invocation.given("ca") && !std::filesystem::exists("nomad-agent-ca.pem"))
    return not_found(
        "there is no nomad-agent-ca.pem here: give -ca and -key, or run: drover tls ca create");
  return KeyPair{clean_text(TRY(os::read_file(invocation.value("ca", "nomad-agent-ca.pem")))),
                 clean_text(TRY(os::read_file(invocation.value("key", "nomad-agent-ca-key.pem"))))};
}

ExitCode revoke_certificate(const Invocation& invocation) {
  const os::Path file = std::filesystem::absolute(invocation.value("crl", "nomad-agent-crl.pem"));
  const Result<std::string> earlier = os::read_file(file);
  if (!earlier && earlier.error().code != Error::Code::kNotFound) return Failure(earlier.error());
  const std::string certificate = clean_text(TRY(os::read_file(invocation.argument(0))));
  TRY(os::write_file_durably(file, TRY(revoke(certificate, TRY(authority_in(invocation)),
                                              clean_text(earlier.value_or("")), os::wall_time()))));
  std::error_code ignored;
  std::filesystem::permissions(file, std::filesystem::perms(0644), ignored);
  print(
      "{} is now in the list {}\nGive it to each agent as tls.crl_file, and send the agent "
      "SIGHUP.\n",
      invocation.argument(0), file.native());
  return 0;
}

ExitCode create_certificate(const Invocation& invocation) {
  Strings roles{"server", "client", "cli"};
  std::erase_if(roles, [&](const std::string& role) { return !invocation.on(role); });
  if (roles.size() != 1) return invalid("give one of -server, -client and -cli");
  const std::string region = invocation.value("region", "global");
  const std::string name = net::role_name(roles[0], region);
  CertificateOrder order{name,
                         TRY(days_of(invocation, 365)),
                         os::wall_time(),
                         make_key(KeyType::kEcdsa),
                         invocation.values("additional-dnsname"),
                         invocation.values("additional-ipaddress")};
  order.host_names.insert(order.host_names.begin(), {name, "localhost"});
  if (roles[0] != "cli") order.addresses.emplace_back("127.0.0.1");
  return save(fmt::format("{}-{}-nomad", region, roles[0]),
              TRY(make_certificate(order, TRY(authority_in(invocation)))));
}

}  // namespace

Commands tls_commands() {
  return {{"tls ca create",
           "",
           "Make a certificate authority, in this folder",
           "Whoever has its key can pass for a server: keep that off the cluster's machines.",
           {{"days", "N", "How long it lasts. Default: 1825."},
            {"common-name", "NAME", "Default: Drover Agent CA, and a number."}},
           create_authority,
           false},
          {"tls cert create",
           "",
           "Make a certificate for one role, in this folder",
           "",
           {{"server", "", "For a server, or an agent that is both."},
            {"client", "", "For a node."},
            {"cli", "", "For a person or a program."},
            {"region", "NAME", "Default: global."},
            {"additional-dnsname", "NAME", "Besides localhost. May repeat."},
            {"additional-ipaddress", "ADDRESS", "Besides 127.0.0.1. May repeat."},
            {"days", "N", "How long it lasts. Default: 365."},
            {"ca", "FILE", "Default: nomad-agent-ca.pem."},
            {"key", "FILE", "Default: nomad-agent-ca-key.pem."}},
           create_certificate,
           false},
          {"tls cert revoke",
           "FILE",
           "Add a certificate to its authority's revocation list",
           "Agents that have the list refuse the certificate, and close its open connections.",
           {{"crl", "FILE", "It is made if it is missing. Default: nomad-agent-crl.pem."},
            {"ca", "FILE", "Default: nomad-agent-ca.pem."},
            {"key", "FILE", "Default: nomad-agent-ca-key.pem."}},
           revoke_certificate,
           false}};
}

}  // namespace drover::cli
