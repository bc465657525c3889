// Paths and URLs.
#include <re2/re2.h>

#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

std::string cleaned_path(const std::string& path) {
  const bool is_rooted = path.starts_with('/');
  Strings kept;
  for (const std::string& part : parts_of(path, "/")) {
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (!part.empty() && part != "." && (part != ".." || !is_rooted)) {
      kept.push_back(part);
    }
  }
  if (kept.empty()) return is_rooted ? "/" : ".";
  return (is_rooted ? "/" : "") + join(kept, "/");
}

Value base_of_path(Arguments args) {
  const std::string& path = args[0].string();
  const std::string whole = path.substr(0, path.find_last_not_of('/') + 1);
  if (whole.empty()) return std::string(path.empty() ? "." : "/");
  return whole.substr(whole.rfind('/') + 1);
}

Value folder_of_path(Arguments args) {
  return cleaned_path(args[0].string().substr(0, args[0].string().rfind('/') + 1));
}

Value extension_of_path(Arguments args) {
  const std::string& path = args[0].string();
  const std::size_t last = path.find_last_of("./");
  return last != std::string::npos && path[last] == '.' ? path.substr(last) : "";
}

std::string url_decoded(const std::string& text) {
  static const RE2 kBadEscape("%([^[:xdigit:]]|.[^[:xdigit:]]|.?$)");
  if (RE2::PartialMatch(text, kBadEscape)) throw Mistake("unable to parse url: invalid URL escape");
  return percent_decode(text);
}

// What Go leaves as it is differs from one part of a URL to the next.
std::string url_encoded(std::string_view text, std::string_view kept) {
  std::string coded;
  for (const char c : text) {
    const bool stays = std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                       contains("-_.~$&+,;=", {&c, 1}) || contains(kept, {&c, 1});
    coded += stays ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return coded;
}

std::string normal_user_info(const std::string& text) {
  const std::size_t colon = text.find(':');
  const std::string user = url_encoded(url_decoded(text.substr(0, colon)), "");
  return colon == std::string::npos
             ? user
             : user + ":" + url_encoded(url_decoded(text.substr(colon + 1)), "");
}

Value url_to_parts(Arguments args) {
  static const RE2 kUrl(
      R"((?:([a-zA-Z][\w+.-]*):)?(?:(//)(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?)");
  static const RE2 kHost(R"((?:\[([^\]]*)\]|([^\s\[\]]*?))(?::\d*)?)");
  std::string scheme;
  std::string slashes;
  std::string user;
  std::string host;
  std::string path;
  std::string query;
  std::string fragment;
  std::string bracketed;
  std::string name;
  if (!RE2::FullMatch(std::string(small(args[0].string())), kUrl, &scheme, &slashes, &user, &host,
                      &path, &query, &fragment) ||
      !RE2::FullMatch(host, kHost, &bracketed, &name) || contains(name, ":") ||
      (scheme.empty() && slashes.empty() && contains(split(path, "/")[0], ":")))
    throw Mistake("unable to parse url");
  const bool is_opaque = !scheme.empty() && slashes.empty() && !path.starts_with('/');
  return Value::Map{{"scheme", ascii_lower(scheme)},
                    {"host", host},
                    {"hostname", bracketed + name},
                    {"path", is_opaque ? "" : url_decoded(path)},
                    {"query", query},
                    {"opaque", is_opaque ? path : ""},
                    {"fragment", url_decoded(fragment)},
                    {"userinfo", normal_user_info(user)}};
}

Value url_from_parts(Arguments args) {
  const auto part = [&](std::string_view name) {
    return args[0].map().contains(name) ? args[0].at(name).string() : "";
  };
  const auto marked = [](std::string_view before, const std::string& text,
                         std::string_view after = "") {
    return text.empty() ? "" : fmt::format("{}{}{}", before, text, after);
  };
  std::string middle = part("opaque");
  if (middle.empty()) {
    const std::string authority =
        marked("", normal_user_info(part("userinfo")), "@") + part("host");
    const std::string path = url_encoded(part("path"), "/:@");
    if (!authority.empty() || (!part("scheme").empty() && !path.empty())) middle = "//" + authority;
    middle += marked(!part("host").empty() && !path.starts_with('/') ? "/" : "", path);
  }
  return marked("", part("scheme"), ":") + middle + marked("?", part("query")) +
         marked("#", url_encoded(part("fragment"), "/:@?!()*"));
}

}  // namespace

Functions sprig_path_functions() {
  Functions all{
      {"base", {1, 1, base_of_path}},
      {"dir", {1, 1, folder_of_path}},
      {"ext", {1, 1, extension_of_path}},
      {"clean", {1, 1, [](Arguments a) -> Value { return cleaned_path(a[0].string()); }}},
      {"isAbs", {1, 1, [](Arguments a) -> Value { return a[0].string().starts_with('/'); }}}};
  for (const auto& [name, function] : Functions(all))
    all.emplace("os" + in_title_case(name), function);
  all.insert({{"urlParse", {1, 1, url_to_parts}}, {"urlJoin", {1, 1, url_from_parts}}});
  return all;
}

}  // namespace drover::gotemplate
