// fmt.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/os/directory.h"
#include "lang/hcl/layout.h"
#include "programs/cli/command.h"
#include "programs/cli/output.h"

namespace drover::cli {

namespace {

bool is_hcl_file(const std::string& name) {
  return name.ends_with(".hcl") || name.ends_with(".nomad");
}

Status add_hcl_files(const os::Path& folder, bool is_recursive, Strings& files) {
  const os::Directory open = TRY(os::Directory::open(folder));
  for (const std::string& name : TRY(open.list(""))) {
    if (open.has_directory(name)) {
      if (is_recursive) TRY(add_hcl_files(folder / name, true, files));
    } else if (is_hcl_file(name)) {
      files.push_back((folder / name).lexically_normal());
    }
  }
  return {};
}

// The file is replaced in one step, so that a full disk cannot leave half of it.
Status rewrite_file(const std::string& path, const std::string& text) {
  std::error_code ignored;
  const os::Path real = std::filesystem::canonical(path, ignored);
  struct stat old{};
  if (stat(real.c_str(), &old) != 0 || access(real.c_str(), W_OK) != 0)
    return os::system_error(path);
  const auto owner =
      geteuid() == 0 ? std::optional(os::Owner{old.st_uid, old.st_gid}) : std::nullopt;
  return TRY(os::Directory::open(real.parent_path()))
      .write_file(real.filename(), text, old.st_mode & 07777U, owner);
}

// Whether it was in the canonical layout.
Result<bool> format_file(const std::string& path, const Invocation& invocation) {
  const bool is_input = path == "-";
  const bool lists = !is_input && invocation.value("list", "true") == "true";
  const bool writes =
      !is_input && invocation.value("write", "true") == "true" && !invocation.on("check");
  const std::string text = TRY(os::read_input(path));
  const std::string formatted = TRY(hcl::canonical_layout(is_input ? "<stdin>" : path, text));
  if (lists && formatted != text) print("{}\n", path);
  if (writes && formatted != text) TRY(rewrite_file(path, formatted));
  if (!lists && !writes) write_log(stdout, formatted);
  return formatted == text;
}

ExitCode format_files(const Invocation& invocation) {
  Strings files;
  int code = 0;
  const auto fail_with = [&](const Error& error) {
    print_error(error.message);
    code = 1;
  };
  for (const std::string& path :
       invocation.arguments().empty() ? Strings{"."} : invocation.arguments()) {
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
      TRY(add_hcl_files(path, invocation.on("recursive"), files));
    } else if (path == "-" || is_hcl_file(path)) {
      files.push_back(path);
    } else {
      fail_with({Error::Code::kInvalid, fmt::format("{} is no .hcl or .nomad file", quote(path))});
    }
  }
  for (const std::string& path : files) {
    const Result<bool> was_canonical = format_file(path, invocation);
    if (!was_canonical) fail_with(was_canonical.error());
    if (was_canonical == false && invocation.on("check")) code = 1;
  }
  return code;
}

}  // namespace

Commands format_commands() {
  return {
      {"fmt",
       "[PATH]...",
       "Lay HCL files out in the usual way",
       "PATH is a .hcl or .nomad file, a folder of them, or - for standard input. By default it "
       "is\nthis folder. Only spaces change. With neither -list nor -write, the result is printed.",
       {{"check", "", "Write nothing, and exit 1 if a file would change."},
        {"list", "", "Print the names of the files that change. Default: true."},
        {"write", "", "Rewrite them. Default: true."},
        {"recursive", "", "Also the folders below."}},
       format_files,
       false}};
}

}  // namespace drover::cli
