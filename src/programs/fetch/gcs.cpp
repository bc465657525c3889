#include <openssl/evp.h>
#include <openssl/pem.h>
#include <re2/re2.h>

#include "base/base64.h"
#include "base/json.h"
#include "io/net/instance_metadata.h"
#include "io/net/url.h"
#include "io/os/system.h"
#include "programs/fetch/fetch.h"

namespace drover::fetch {

namespace {

std::string jwt_part(std::string_view bytes) {
  return std::string(trim(encode_base64_url(bytes), "="));
}

Result<std::string> signed_with_rsa(const std::string& text, const std::string& pem) {
  const std::shared_ptr<BIO> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                                   BIO_free);
  std::string no_passphrase;  // Without one, OpenSSL would ask at the terminal.
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, no_passphrase.data()), EVP_PKEY_free);
  const std::shared_ptr<EVP_MD_CTX> signer(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  std::size_t size = key == nullptr ? 0 : EVP_PKEY_get_size(key.get());
  std::string signature(size, '\0');
  if (key == nullptr ||
      EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1)
    return invalid("the private_key in GOOGLE_APPLICATION_CREDENTIALS cannot sign");
  return signature;
}

// The form that trades a file's credentials for a token.
Result<StringMap> grant_of(const Json& file, const std::string& token_url) {
  const std::string type = text_at(file, "type");
  if (type == "authorized_user")
    return StringMap{{"grant_type", "refresh_token"},
                     {"client_id", text_at(file, "client_id")},
                     {"client_secret", text_at(file, "client_secret")},
                     {"refresh_token", text_at(file, "refresh_token")}};
  if (type != "service_account")
    return invalid("credentials of the type {} are not supported", quote(type));
  const std::int64_t now = os::wall_time().time_since_epoch() / 1s;
  const std::string claims =
      jwt_part(R"({"alg":"RS256","typ":"JWT"})") + "." +
      jwt_part(to_text({{"iss", text_at(file, "client_email")},
                        {"scope", "https://www.googleapis.com/auth/devstorage.read_only"},
                        {"aud", token_url},
                        {"iat", now},
                        {"exp", now + 3600}}));
  return StringMap{
      {"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
      {"assertion",
       claims + "." + jwt_part(TRY(signed_with_rsa(claims, text_at(file, "private_key"))))}};
}

Result<std::string> token_from_file(const std::string& path) {
  const Result<Json> parsed = parse_json(clean_text(TRY(os::read_file(path))));
  if (!parsed)
    return invalid("the file in GOOGLE_APPLICATION_CREDENTIALS: {}", parsed.error().message);
  const Json& file = *parsed;
  const std::string url = text_at(file, "token_uri").empty() ? "https://oauth2.googleapis.com/token"
                                                             : text_at(file, "token_uri");
  const net::Response answer =
      TRY(cloud::send({"POST",
                       url,
                       {{"Content-Type", "application/x-www-form-urlencoded"}},
                       net::form_of(TRY(grant_of(file, url)))}));
  if (answer.status != 200)
    return unavailable("Google gave no token: {}", cloud::summary_of(answer));
  return text_at(TRY(parse_json(answer.body)), "access_token");
}

// Empty if there are no credentials, which is enough for a public bucket.
Result<std::string> access_token() {
  if (std::string given = os::variable("GOOGLE_OAUTH_ACCESS_TOKEN"); !given.empty()) return given;
  if (const std::string path = os::variable("GOOGLE_APPLICATION_CREDENTIALS"); !path.empty())
    return token_from_file(path);
  if (!os::variable("STORAGE_EMULATOR_HOST").empty() && os::variable("GCE_METADATA_HOST").empty())
    return "";
  const Result<std::string> answer =
      TRY(net::MetadataService::find("GCE_METADATA_HOST", {2s}))
          .ask({"GET",
                "/computeMetadata/v1/instance/service-accounts/default/token",
                {},
                {{"Metadata-Flavor", "Google"}}});
  return text_at(answer.and_then(parse_json).value_or(nullptr), "access_token");
}

Result<std::pair<Strings, std::string>> gcs_page_in(const os::Path& file) {
  const Json page = TRY(parse_json(TRY(os::read_file(file))));
  Strings keys;
  for (const Json& object : items_at(page, "items")) keys.push_back(text_at(object, "name"));
  return std::pair(keys, text_at(page, "nextPageToken"));
}

}  // namespace

Result<Bucket> open_gcs(const model::Source& source, const Request& request) {
  static const RE2 kAddress(
      R"(https?://[\w-]+\.googleapis\.com/storage/v1/([^/]+)/([^#]*)(?:#(\d+))?)");
  std::string name;
  std::string key;
  std::string generation;
  if (!RE2::FullMatch(source.address, kAddress, &name, &key, &generation))
    return invalid(
        "a GCS source looks like gcs::https://www.googleapis.com/storage/v1/BUCKET/OBJECT");
  const std::string host = os::variable("STORAGE_EMULATOR_HOST", "https://storage.googleapis.com");
  Request plain = request;
  plain.artifact.getter_source = fmt::format(
      "{}{}/storage/v1/b/{}/o", contains(host, "://") ? "" : "http://", trim(host, "/"), name);
  plain.artifact.getter_headers.clear();
  if (const std::string token = TRY(access_token()); !token.empty())
    plain.artifact.getter_headers["Authorization"] = "Bearer " + token;
  const auto get = [plain](const std::string& path, const StringMap& query, const os::Path& file) {
    return transfer(plain.artifact.getter_source + path + "?" + net::form_of(query), file, plain);
  };
  return Bucket{
      percent_decode(key),
      [get, generation](const std::string& object, const os::Path& file) {
        return get("/" + net::percent_encode(object),
                   {{"alt", "media"}, {"generation", generation}}, file);
      },
      [get](const std::string& prefix, const std::string& token) {
        return get("", {{"prefix", prefix}, {"pageToken", token}}, "listing").and_then([] {
          return gcs_page_in("listing");
        });
      }};
}

}  // namespace drover::fetch
