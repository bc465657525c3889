// Clones a repository with the machine's own git.

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/base64.h"
#include "io/os/spawn.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {
namespace {

constexpr int kDeepestSubmodule = 8;

class Git {
 public:
  explicit Git(const Rules& rules) : rules_(rules) {
    setenv("GIT_TERMINAL_PROMPT", "0", 1);
    setenv("GIT_ALLOW_PROTOCOL",
           rules.allow_local_files ? "http:https:ssh:git:file" : "http:https:ssh:git", 1);
    if (!rules.allow_link_local) settings_ = {"-c", "http.followRedirects=false"};
  }

  // Checks where the URL leads, and holds git to the addresses that were checked.
  Status admit(const std::string& url) {
    static const RE2 kLikeScp(R"((?:[^@/:]+@)?(\[[^\]]+\]|[^/:]+):(?:[^/].*|/[^/].*))");
    UrlParts parts{.scheme = "file"};
    if (RE2::FullMatch(url, kLikeScp, &parts.host)) {
      parts.scheme = "ssh";
    } else if (contains(url, "://")) {
      parts = TRY(split_url(url));
    }
    if (parts.scheme == "file" && !rules_.allow_local_files)
      return invalid(
          "it is a local repository, and the client's artifact block does not set "
          "allow_local_files");
    const Strings addresses = TRY(check_host(parts.host, true, rules_));
    if (parts.scheme.starts_with("http") && !addresses.empty() && !contains(parts.host, ":"))
      settings_.insert(settings_.end(),
                       {"-c", fmt::format("http.curloptResolve={}:{}:{}", parts.host, parts.port,
                                          join(addresses, ","))});
    return {};
  }

  [[nodiscard]] Result<std::string> run(const os::Path& folder, const Strings& words) const {
    Strings arguments{"git", "-C", folder};
    arguments.insert(arguments.end(), settings_.begin(), settings_.end());
    arguments.insert(arguments.end(), words.begin(), words.end());
    const os::Fd output = TRY(os::file_holding(""));
    const pid_t pid = TRY(os::spawn({.arguments = arguments,
                                     .fds = {-1, output.get(), output.get()},
                                     .has_own_session = false}));
    int status = 0;
    waitpid(pid, &status, 0);
    lseek(output.get(), 0, SEEK_SET);
    std::string text(trim(TRY(os::read_patiently(output.get(), {}))));
    if (status == 0) return text;
    return unavailable("git {} failed: {}", words[0], replace_all(text.substr(0, 500), "\n", " "));
  }

  // One level at a time, so that each URL is checked before it is used.
  Status add_submodules(const os::Path& folder, int depth) {
    if (!std::filesystem::exists(folder / ".gitmodules")) return {};
    if (depth > kDeepestSubmodule)
      return invalid("submodules nest deeper than {}", kDeepestSubmodule);
    TRY(run(folder, {"submodule", "--quiet", "init"}));
    const std::string urls =
        run(folder, {"config", "--local", "--null", "--get-regexp", R"(^submodule\..*\.url$)"})
            .value_or("");
    for (const std::string& entry : split(urls, {"\0", 1})) {
      if (!entry.empty()) TRY(admit(entry.substr(entry.find('\n') + 1)));
    }
    TRY(run(folder, {"submodule", "--quiet", "update"}));
    const std::string paths =
        TRY(run(folder, {"submodule", "--quiet", "foreach", R"(printf '%s\0' "$sm_path")"}));
    for (const std::string& path : split(paths, {"\0", 1})) {
      if (!path.empty()) TRY(add_submodules(folder / path, depth + 1));
    }
    return {};
  }

 private:
  const Rules& rules_;
  Strings settings_;
};

// Gives ssh the key under a /proc path, which needs no quoting in the shell through which git runs
// ssh.
Result<os::Fd> use_ssh_key(const std::string& encoded) {
  const std::optional<std::string> key = decode_base64(encoded);
  if (!key) return invalid("sshkey must be in base64");
  os::Fd file = TRY(os::file_holding(*key));
  fchmod(file.get(), 0600);
  const std::string command = fmt::format(
      "ssh -o BatchMode=yes -o IdentitiesOnly=yes -i /proc/{}/fd/{}", getpid(), file.get());
  setenv("GIT_SSH_COMMAND", command.c_str(), 1);
  return file;
}

}  // namespace

Status clone(const model::Source& source, const os::Path& folder, const Request& request) {
  static const RE2 kCommit("[0-9a-f]{7,64}");
  const auto option = [&](std::string_view name) { return option_of(source, name); };
  const std::string ref = option("ref");
  if (ref.starts_with('-')) return invalid("the ref {} is not a name", quote(ref));
  const os::Fd key = option("sshkey").empty() ? os::Fd() : TRY(use_ssh_key(option("sshkey")));
  if (request.artifact.getter_insecure) setenv("GIT_SSL_NO_VERIFY", "1", 1);
  if (const char* authorities = std::getenv("SSL_CERT_FILE"))
    setenv("GIT_SSL_CAINFO", authorities, 0);
  Git git(request.rules);
  TRY(git.admit(source.address));
  Strings words{"clone", "--quiet"};
  // Only a whole clone is sure to have a given commit.
  const bool is_shallow = !option("depth").empty() && !RE2::FullMatch(ref, kCommit);
  if (is_shallow) words.push_back("--depth=" + option("depth"));
  if (is_shallow && !ref.empty()) words.push_back("--branch=" + ref);
  words.insert(words.end(), {"--", source.address, folder});
  TRY(git.run(".", words));
  if (!is_shallow && !ref.empty()) TRY(git.run(folder, {"checkout", "--quiet", ref, "--"}));
  return git.add_submodules(folder, 0);
}

}  // namespace drover::fetch
