#include "io/net/url.h"

#include <boost/url/authority_view.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url_view.hpp>

namespace drover::net {

namespace urls = boost::urls;

Result<Url> parse_url(std::string_view text) {
  // Users type special characters into a query unescaped, and other servers accept them, so escape
  // them here.
  constexpr urls::grammar::lut_chars kKept =
      urls::unreserved_chars + urls::grammar::lut_chars("/?&=+:@");
  const std::string escaped = text.starts_with('/')
                                  ? replace_all(urls::encode(text, kKept), "%25", "%")
                                  : std::string(text);
  const auto view = urls::parse_uri_reference(escaped);
  // Boost 1.81 reads "http://127.0.0.1.example" as an address followed by a path.
  if (!view || (view->has_authority() && !view->path().empty() && !view->is_path_absolute()))
    return invalid("malformed URL {}", quote(text));
  Url url{std::string(view->scheme()),
          view->host_address(),
          std::string(view->port()),
          view->path(),
          {},
          false};
  url.host_is_address =
      view->host_type() == urls::host_type::ipv4 || view->host_type() == urls::host_type::ipv6;
  urls::encoding_opts form;
  form.space_as_plus = true;
  for (const auto& parameter : view->encoded_params()) {
    url.query.emplace(parameter.key.decode(form), parameter.value.decode(form));
  }
  return url;
}

std::string Endpoint::text() const {
  return fmt::format("{}:{}", contains(host, ":") ? "[" + host + "]" : host, port);
}

Result<Endpoint> parse_endpoint(const std::string& text, int default_port) {
  const auto authority = urls::parse_authority(text);
  if (!authority || authority->has_userinfo() || authority->host_address().empty() ||
      (authority->has_port() && authority->port_number() == 0)) {
    return invalid("{} is not an address: write HOST or HOST:PORT", quote(text));
  }
  return Endpoint{authority->host_address(),
                  authority->has_port() ? authority->port_number() : default_port};
}

std::string percent_encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::string form_of(const StringMap& fields) {
  Strings parts;
  for (const auto& [name, value] : fields) {
    if (!value.empty()) parts.push_back(name + "=" + percent_encode(value));
  }
  return join(parts, "&");
}

}  // namespace drover::net
