// HCL's file functions live with the command line, so that no server can come to call them.

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>

#include "base/base64.h"
#include "base/unicode.h"
#include "io/os/files.h"
#include "programs/drover/job_source.h"

namespace drover::cli {
namespace {

using hcl::Arguments;
using hcl::BadValue;
using hcl::Value;

std::string expand_home(const std::string& path) {
  if (path.size() > 1 && path[0] == '~' && path[1] != '/')
    throw BadValue("cannot expand another user's home folder");
  const char* home = std::getenv("HOME");
  return home != nullptr && (path == "~" || path.starts_with("~/")) ? home + path.substr(1) : path;
}

std::string without_trailing_slash(const os::Path& path) {
  const std::string text = path.lexically_normal();
  return text.size() > 1 && text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
}

std::string content_of(const os::Path& path) {
  Result<std::string> bytes = os::read_file(path);
  if (!bytes) throw BadValue(bytes.error().message);
  return *std::move(bytes);
}

// A glob with `*`, `**`, `?`, `[...]` and `{a,b}`, as a regular expression.
std::string glob_to_regex(std::string_view glob) {
  static const std::vector<std::pair<std::string_view, std::string_view>> kTokens{
      {"**/", "(?:.*/)?"}, {"**", ".*"}, {"*", "[^/]*"}, {"?", "[^/]"}, {"{", "(?:"}, {"}", ")"},
      {",", "|"},          {"[!", "[^"}, {"[^", "[^"},   {"[", "["},    {"]", "]"},   {"-", "-"}};
  std::string regex;
  while (!glob.empty()) {
    const auto token = std::ranges::find_if(
        kTokens, [&](const auto& entry) { return glob.starts_with(entry.first); });
    regex += token == kTokens.end() ? RE2::QuoteMeta(std::string(1, glob[0]))
                                    : std::string(token->second);
    glob.remove_prefix(token == kTokens.end() ? 1 : token->first.size());
  }
  return regex;
}

Value files_matching(const os::Path& root, const std::string& glob) {
  const RE2 pattern(glob_to_regex(glob), RE2::Quiet);
  if (!pattern.ok()) throw BadValue(quote(glob) + " is not a valid pattern");
  Value::Items names;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(root, error), end;
       !error && entry != end; entry.increment(error)) {
    if (!contains(glob, "**") && entry.depth() >= std::ranges::count(glob, '/'))
      entry.disable_recursion_pending();
    std::string name = entry->path().lexically_relative(root);
    std::error_code dangling;
    if (RE2::FullMatch(name, pattern) && entry->is_regular_file(dangling))
      names.emplace_back(std::move(name));
  }
  if (error && error != std::errc::no_such_file_or_directory)
    throw BadValue(root.native() + ": " + error.message());
  return {std::move(names), hcl::Kind::kSet};
}

bool is_file(const os::Path& path) {
  std::error_code absent;
  const std::filesystem::file_status status = std::filesystem::status(path, absent);
  if (exists(status) && !is_regular_file(status))
    throw BadValue(path.native() + " is not a regular file");
  return exists(status);
}

Value text_file(const os::Path& path) {
  const std::string text = content_of(path);
  if (find_malformed_utf8(text) != std::string::npos)
    throw BadValue(path.native() + " is not UTF-8: use filebase64()");
  return clean_text(text);
}

}  // namespace

hcl::Functions file_functions(const std::string& base) {
  const auto path = [base](Arguments args) {
    return os::Path(base) / expand_home(args[0].string());
  };
  const auto one = [](std::function<Value(Arguments)> call) {
    return hcl::Function{1, 1, std::move(call)};
  };
  return {
      {"abspath", one([](Arguments args) {
         return without_trailing_slash(absolute(os::Path(".")) / args[0].string());
       })},
      {"basename", one([](Arguments args) {
         return args[0].string().empty()
                    ? "."
                    : os::Path(without_trailing_slash(args[0].string())).filename().native();
       })},
      {"dirname", one([](Arguments args) {
         return without_trailing_slash((os::Path(".") / args[0].string()).parent_path());
       })},
      {"file", one([path](Arguments args) { return text_file(path(args)); })},
      {"filebase64", one([path](Arguments args) { return encode_base64(content_of(path(args))); })},
      {"fileexists", one([path](Arguments args) { return is_file(path(args)); })},
      {"fileset",
       {2, 2, [path](Arguments args) { return files_matching(path(args), args[1].string()); }}},
      {"pathexpand", one([](Arguments args) { return expand_home(args[0].string()); })}};
}

}  // namespace drover::cli
