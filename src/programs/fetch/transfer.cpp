// Copies one URL to one file.

#include <curl/curl.h>
#include <fcntl.h>

#include <thread>

#include "programs/fetch/fetch.h"

namespace drover::fetch {
namespace {

constexpr int kMostRedirects = 10;
constexpr int kTries = 3;

// One request, which follows no redirect: each hop is checked, and chooses its own headers.
class Hop {
 public:
  Hop(const Request& request, int file) : request_(request), file_(file) {}

  // Returns where it redirects to; empty once the file is whole.
  Result<std::string> get(const std::string& url, const StringMap& headers,
                          const std::optional<cloud::Signing>& signing) {
    for (const auto& [name, value] : headers) {
      const std::string line = fmt::format("{}: {}", name, value);
      if (line.find_first_of("\r\n") != std::string::npos)
        return invalid("the header {} cannot hold a line break", quote(name));
      headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    }
    configure(url);
    if (signing) {
      curl_easy_setopt(curl_.get(), CURLOPT_AWS_SIGV4,
                       fmt::format("aws:amz:{}:{}", signing->region, signing->service).c_str());
      curl_easy_setopt(curl_.get(), CURLOPT_USERNAME, signing->key_id.c_str());
      curl_easy_setopt(curl_.get(), CURLOPT_PASSWORD, signing->secret.c_str());
    }
    const CURLcode code = curl_easy_perform(curl_.get());
    TRY(verdict_);
    const std::int64_t status = status_code();
    if (code != CURLE_OK) {
      is_worth_repeating_ =
          code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_FILE_COULDNT_READ_FILE;
      std::int64_t number = 0;
      curl_easy_getinfo(curl_.get(), CURLINFO_OS_ERRNO, &number);
      return unavailable(
          "{}{}", error_[0] == '\0' ? curl_easy_strerror(code) : error_.data(),
          number == 0 ? "" : ": " + std::generic_category().message(static_cast<int>(number)));
    }
    const char* next = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &next);
    if (next != nullptr) return next;
    if (status == 200 || status == 0) return "";  // A local file has no status.
    is_worth_repeating_ = status == 429 || status >= 500;
    return unavailable("bad response code: {}", status);
  }

  [[nodiscard]] bool is_worth_repeating() const { return is_worth_repeating_; }

 private:
  void configure(const std::string& url) {
    const auto set = [&](CURLoption option, auto value) {
      curl_easy_setopt(curl_.get(), option, value);
    };
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "drover/" DROVER_VERSION);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, 30L);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, 120L);
    set(CURLOPT_SSL_VERIFYPEER, request_.artifact.getter_insecure ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, request_.artifact.getter_insecure ? 0L : 2L);
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, authorities);
    set(CURLOPT_WRITEDATA, this);
    set(
        CURLOPT_WRITEFUNCTION, +[](const char* bytes, std::size_t, std::size_t count, Hop* hop) {
          hop->verdict_ = hop->keep({bytes, count});
          return hop->verdict_ ? count : 0;
        });
    set(CURLOPT_OPENSOCKETDATA, this);
    set(
        CURLOPT_OPENSOCKETFUNCTION, +[](Hop* hop, curlsocktype, curl_sockaddr* to) {
          if (Status allowed = check_address(&to->addr, hop->request_.rules); !allowed)
            hop->verdict_ = std::move(allowed);
          return hop->verdict_ ? socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol)
                               : CURL_SOCKET_BAD;
        });
  }

  [[nodiscard]] std::int64_t status_code() const {
    std::int64_t status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  Status keep(std::string_view bytes) {
    curl_off_t announced = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    size_ += std::ssize(bytes);
    const std::int64_t limit = request_.rules.download_size;
    if (limit > 0 && std::max<std::int64_t>(size_, announced) > limit)
      return invalid("it exceeds the http_max_size limit of {}", format_bytes(limit));
    return status_code() < 300 ? os::write_all(file_, bytes) : Status();
  }

  const Request& request_;
  int file_;
  std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  Status verdict_;  // An error from this class's own callbacks.
  std::int64_t size_ = 0;
  bool is_worth_repeating_ = false;
};

Result<std::string> get_with_retries(const std::string& url, const StringMap& headers,
                                     const std::optional<cloud::Signing>& signing,
                                     const os::Path& file, const Request& request) {
  for (int tried = 1;; ++tried) {
    const os::Fd fd = TRY(os::open_file(file, O_WRONLY | O_CREAT | O_TRUNC, 0644));
    Hop hop(request, fd.get());
    Result<std::string> next = hop.get(url, headers, signing);
    if (next || !hop.is_worth_repeating() || tried == kTries) return next;
    std::this_thread::sleep_for(tried * 500ms);
  }
}

}  // namespace

Status transfer(const std::string& url, const os::Path& file, const Request& request,
                const std::optional<cloud::Signing>& signing) {
  const UrlParts home = TRY(split_url(request.artifact.getter_source));
  std::string next = url;
  for (int hops = 0; !next.empty(); ++hops) {
    if (hops > kMostRedirects) return unavailable("stopped after {} redirects", kMostRedirects);
    const UrlParts parts = TRY(split_url(next));
    if (parts.scheme == "file" && hops == 0) {
      if (!request.rules.allow_local_files)
        return invalid(
            "it is a local file, and the client's artifact block does not set allow_local_files");
    } else if (parts.scheme != "http" && parts.scheme != "https") {
      return invalid("it leads to a {} URL, which is not http or https", parts.scheme);
    }
    // Behind a proxy, the host is never dialled here.
    TRY(check_host(parts.host, false, request.rules));
    const bool is_upgrade = home.scheme == "http" && parts.scheme == "https" && parts.port == "443";
    const bool is_home = parts.host == home.host && (parts.port == home.port || is_upgrade);
    next = TRY(get_with_retries(next, is_home ? request.artifact.getter_headers : StringMap{},
                                is_home ? signing : std::nullopt, file, request));
  }
  return {};
}

}  // namespace drover::fetch
