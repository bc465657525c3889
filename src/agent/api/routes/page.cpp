// Routes for the web page, which is built into the program.

#include <algorithm>

#include "agent/api/page_files.h"
#include "agent/api/routes/routes.h"

namespace drover::api {
namespace {

constexpr const char* kPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for "
    "'script'";

Status send_page_file(Call& call, const std::string& name) {
  static const StringMap kTypes{{".html", "text/html; charset=utf-8"},
                                {".js", "text/javascript; charset=utf-8"},
                                {".css", "text/css; charset=utf-8"},
                                {".svg", "image/svg+xml"}};
  if (!call.agent().serves_page) return not_found("this agent has ui.enabled set to false");
  const std::span<const PageFile> files = page_files();
  const auto file = std::ranges::find(files, name, &PageFile::name);
  if (file == files.end()) return not_found("the page has no file {}", quote(name));
  const std::string* type = lookup(kTypes, os::Path(name).extension().native());
  call.set_header("Content-Security-Policy", kPagePolicy);
  call.set_header("Referrer-Policy", "no-referrer");
  // An upgrade changes the files but not their names.
  call.set_header("Cache-Control", "no-cache");
  call.send(call.response(std::string(file->bytes),
                          type == nullptr ? "text/plain; charset=utf-8" : *type));
  return {};
}

// The page chooses its view by the path.
Status read_page(Call& call) { return send_page_file(call, "index.html"); }
Status read_page_asset(Call& call) { return send_page_file(call, call.subject()); }

Status lead_to_page(Call& call) {
  const std::string& target = call.request().target;
  call.send(
      {307, {{"Location", "/ui/" + target.substr(std::min(target.find('?'), target.size()))}}, ""});
  return {};
}

}  // namespace

Routes page_routes() {
  using needs::kNothing;
  return {{Verb::kRead, "/", lead_to_page, kNothing, Target::kAgent},
          {Verb::kRead, "/ui", lead_to_page, kNothing, Target::kAgent},
          {Verb::kRead, "/ui/", read_page, kNothing, Target::kAgent},
          {Verb::kRead, "/ui/*", read_page, kNothing, Target::kAgent},
          {Verb::kRead, "/ui/assets/*", read_page_asset, kNothing, Target::kAgent}};
}

}  // namespace drover::api
