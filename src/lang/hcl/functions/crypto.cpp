#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <memory>

#include "base/base64.h"
#include "base/digest.h"
#include "lang/hcl/functions.h"

namespace drover::hcl {
namespace {

template <class T>
std::unique_ptr<T, void (*)(T*)> own(T* pointer, void (*release)(T*)) {
  return {pointer, release};
}

Value hash(const char* algorithm, Arguments args) {
  std::string sum = digest(algorithm, args[0].string());
  if (sum.empty()) throw BadValue("this system's OpenSSL does not offer the algorithm");
  return sum;
}

Value hash_password(Arguments args) {
  constexpr std::int64_t kHighestCost = 12;  // Each step doubles the time; 12 takes about 0.2 s.
  const std::int64_t cost = args.size() == 2 ? args[1].integer() : 10;
  if (cost < 4 || cost > kHighestCost) throw BadValue("the cost must be from 4 to the limit of 12");
  Result<std::string> hash = bcrypt(args[0].string(), static_cast<int>(cost));
  if (!hash) throw BadValue(hash.error().message);
  return *std::move(hash);
}

Value rsa_decrypt(Arguments args) {
  const std::optional<std::string> secret = decode_base64(args[0].string());
  if (!secret) throw BadValue("the ciphertext is not base64");
  const std::string pem = args[1].string();
  const auto input = own(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  std::string no_passphrase;  // Without one, OpenSSL would ask at the terminal.
  const auto key = own(PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, no_passphrase.data()),
                       EVP_PKEY_free);
  if (!key) throw BadValue("the key is not an unencrypted private key in PEM form");
  const auto context = own(EVP_PKEY_CTX_new(key.get(), nullptr), EVP_PKEY_CTX_free);
  std::vector<unsigned char> plain(EVP_PKEY_get_size(key.get()));
  std::size_t size = plain.size();
  if (EVP_PKEY_decrypt_init(context.get()) != 1 ||
      EVP_PKEY_decrypt(context.get(), plain.data(), &size,
                       reinterpret_cast<const unsigned char*>(secret->data()),
                       secret->size()) != 1) {
    throw BadValue("the key does not decrypt the ciphertext");
  }
  return std::string(plain.data(), plain.data() + size);
}

Value uuid_v4(Arguments /*none*/) { return to_string(boost::uuids::random_generator()()); }

boost::uuids::uuid uuid_namespace(const std::string& name) {
  if (name == "dns") return boost::uuids::ns::dns();
  if (name == "url") return boost::uuids::ns::url();
  if (name == "oid") return boost::uuids::ns::oid();
  if (name == "x500") return boost::uuids::ns::x500dn();
  try {
    return boost::uuids::string_generator()(name);
  } catch (const std::runtime_error&) {
    throw BadValue("the namespace must be dns, url, oid, x500 or a UUID");
  }
}

Value uuid_v5(Arguments args) {
  return to_string(
      boost::uuids::name_generator_sha1(uuid_namespace(args[0].string()))(args[1].string()));
}

}  // namespace

void add_crypto_functions(Functions& functions) {
  functions.insert({{"bcrypt", {1, 2, hash_password, Budget::kMaxSteps / 20}},
                    {"md5", {1, 1, [](Arguments args) { return hash("MD5", args); }, 10}},
                    {"rsadecrypt", {2, 2, rsa_decrypt, Budget::kMaxSteps / 200}},
                    {"sha1", {1, 1, [](Arguments args) { return hash("SHA1", args); }, 10}},
                    {"sha256", {1, 1, [](Arguments args) { return hash("SHA256", args); }, 10}},
                    {"sha512", {1, 1, [](Arguments args) { return hash("SHA512", args); }, 10}},
                    {"uuidv4", {0, 0, uuid_v4, 10}},
                    {"uuidv5", {2, 2, uuid_v5, 10}}});
}

}  // namespace drover::hcl
