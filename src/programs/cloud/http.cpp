#include "programs/cloud/http.h"

#include <curl/curl.h>

#include <array>
#include <memory>

namespace drover::cloud {
namespace {

using List = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

void append(List& list, const std::string& line) {
  list.reset(curl_slist_append(list.release(), line.c_str()));
}

class Transfer {
 public:
  explicit Transfer(CURL* curl) : curl_(curl) {}
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_easy_reset(curl_); }

  Result<net::Response> perform(const HttpRequest& request) {
    const net::Url url = TRY(net::parse_url(request.url));
    TRY(set_request(request));
    set_tls(request, url);
    set_callbacks();
    if (const CURLcode code = curl_easy_perform(curl_); code != CURLE_OK) {
      if (code == CURLE_WRITE_ERROR)
        return unavailable("the reply of {} exceeds {}", url.host, format_bytes(kMaxReplySize));
      return unavailable("no answer from {}: {}", url.host,
                         error_[0] == '\0' ? curl_easy_strerror(code) : error_.data());
    }
    std::int64_t status = 0;
    curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &status);
    response_.status = static_cast<int>(status);
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(curl_, CURLH_HEADER, -1, header)) != nullptr;)
      response_.headers.emplace(ascii_lower(header->name), header->value);
    return std::move(response_);
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(curl_, option, value); }

  Status set_request(const HttpRequest& request) {
    for (const auto& [name, value] : request.headers) {
      if (value.find_first_of("\r\n") != std::string::npos)
        return invalid("the header {} cannot hold a line break", name);
      append(headers_, fmt::format("{}: {}", name, value));
    }
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, static_cast<std::int64_t>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "drover/" DROVER_VERSION);
    set(CURLOPT_TIMEOUT_MS, static_cast<std::int64_t>(request.timeout / 1ms));
    if (request.proxy) set(CURLOPT_PROXY, request.proxy->c_str());
    if (request.method != "GET") {
      set(CURLOPT_POSTFIELDS, request.body.c_str());
      if (request.method != "POST") set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    }
    if (const std::optional<Signing>& signing = request.signing) {
      set(CURLOPT_AWS_SIGV4,
          fmt::format("aws:amz:{}:{}", signing->region, signing->service).c_str());
      set(CURLOPT_USERNAME, signing->key_id.c_str());
      set(CURLOPT_PASSWORD, signing->secret.c_str());
    }
    return {};
  }

  void set_tls(const HttpRequest& request, const net::Url& url) {
    const Tls& tls = request.tls;
    const auto set_pem = [this](CURLoption option, std::string pem) {
      curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
      if (!pem.empty()) set(option, &blob);
    };
    set_pem(CURLOPT_CAINFO_BLOB, tls.authorities);
    set_pem(CURLOPT_SSLCERT_BLOB, tls.certificate);
    set_pem(CURLOPT_SSLKEY_BLOB, tls.key);
    if (!tls.authorities.empty()) set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    set(CURLOPT_SSL_VERIFYPEER, tls.trusts_anyone ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, tls.trusts_anyone ? 0L : 2L);
    if (tls.server_name.empty()) return;
    // curl verifies the certificate against the URL's host. So the server name goes in the URL, and
    // the connection is redirected to the real host.
    const std::string host = contains(url.host, ":") ? "[" + url.host + "]" : url.host;
    std::string named = request.url;
    named.replace(named.find(host, named.find("//")), host.size(), tls.server_name);
    set(CURLOPT_URL, named.c_str());
    append(detours_, fmt::format("::{}:", host));
    set(CURLOPT_CONNECT_TO, detours_.get());
  }

  void set_callbacks() {
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_WRITEDATA, &response_.body);
    set(
        CURLOPT_WRITEFUNCTION,
        +[](const char* bytes, std::size_t, std::size_t count, std::string* body) {
          return body->append(bytes, count).size() > kMaxReplySize ? 0 : count;
        });
    set(CURLOPT_NOPROGRESS, 0L);
    set(
        CURLOPT_XFERINFOFUNCTION, +[](void*, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return aborted().is_raised() ? 1 : 0;
        });
  }

  CURL* curl_;
  List headers_{nullptr, curl_slist_free_all};
  List detours_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  net::Response response_;
};

}  // namespace

Result<net::Response> send(const HttpRequest& request) {
  thread_local const std::unique_ptr<CURL, void (*)(CURL*)> kCurl{curl_easy_init(),
                                                                  curl_easy_cleanup};
  if (aborted().is_raised()) return unavailable("the handler is exiting");
  return Transfer(kCurl.get()).perform(request);
}

const os::Flag& aborted() {
  static const os::Flag kFlag;
  return kFlag;
}

std::string summary_of(const net::Response& response) {
  return fmt::format("HTTP {} {}", response.status, quote(trim(response.body)));
}

}  // namespace drover::cloud
