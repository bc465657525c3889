#include <curl/curl.h>
#include <netdb.h>
#include <netinet/in.h>

#include "model/artifact_source.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {
namespace {

std::string text_of(const sockaddr* address) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  return text.data();
}

}  // namespace

Status check_address(const sockaddr* address, const Rules& rules) {
  const std::string text = text_of(address);
  const bool is_link_local =
      text.starts_with("169.254.") || text.starts_with("::ffff:169.254.") ||
      text.starts_with("fd00:ec2::") ||  // What AWS uses on IPv6.
      (address->sa_family == AF_INET6 &&
       IN6_IS_ADDR_LINKLOCAL(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr));
  if (!is_link_local || rules.allow_link_local) return {};
  return invalid(
      "{} is a link-local address, and the client's artifact block does not set allow_link_local",
      text);
}

Result<Strings> check_host(const std::string& host, bool may_look_up, const Rules& rules) {
  const addrinfo wanted{.ai_flags = may_look_up ? 0 : AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  Strings addresses;
  // A name that has no address here may have one at a proxy.
  if (getaddrinfo(std::string(trim(host, "[]")).c_str(), nullptr, &wanted, &first) != 0)
    return addresses;
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
    TRY(check_address(entry->ai_addr, rules));
    const std::string text = text_of(entry->ai_addr);
    addresses.push_back(entry->ai_family == AF_INET6 ? "[" + text + "]" : text);
  }
  return addresses;
}

Result<UrlParts> split_url(const std::string& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  if (const CURLUcode error = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(),
                                           CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE))
    return invalid("{} is not a URL: {}", quote(model::public_name(url)), curl_url_strerror(error));
  const auto part = [&](CURLUPart which, unsigned flags = 0) {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
    return std::string(text == nullptr ? "" : text);
  };
  return UrlParts{part(CURLUPART_SCHEME), part(CURLUPART_HOST),
                  part(CURLUPART_PORT, CURLU_DEFAULT_PORT), part(CURLUPART_PATH, CURLU_URLDECODE)};
}

}  // namespace drover::fetch
