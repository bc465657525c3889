#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>

#include "base/base64.h"
#include "base/certificates.h"
#include "base/digest.h"
#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

constexpr std::size_t kAesBlock = 16;

// A slow function is charged as if it were this share of all the work that a template may do.
void charge_share(std::size_t one_in, Context& context) {
  context.charge(kMaxSteps * kBytesPerStep / one_in);
}

template <class T>
T or_mistake(Result<T> result) {
  if (!result) throw Mistake(result.error().message);
  return *std::move(result);
}

const unsigned char* bytes_of(const std::string& text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}
unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

Value adler_sum(Arguments args) {
  constexpr std::uint32_t kModulus = 65'521;
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const unsigned char byte : args[0].string()) {
    low = (low + byte) % kModulus;
    high = (high + low) % kModulus;
  }
  return std::to_string((high << 16U) | low);
}

std::string hashed_password(const Value& password, Context& context) {
  charge_share(100, context);
  return or_mistake(bcrypt(password.string(), 10));
}

Value password_line(Arguments args, Context& context) {
  const std::string& user = args[0].string();
  return contains(user, ":") ? "invalid username: " + user
                             : user + ":" + hashed_password(args[1], context);
}

std::string aes_cbc(std::string key, const std::string& vector, const std::string& input,
                    bool encrypts) {
  key.resize(2 * kAesBlock);
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher(EVP_CIPHER_CTX_new(),
                                                                          EVP_CIPHER_CTX_free);
  std::string output(input.size() + kAesBlock, '\0');
  int size = 0;
  int last = 0;
  if (EVP_CipherInit(cipher.get(), EVP_aes_256_cbc(), bytes_of(key), bytes_of(vector),
                     encrypts ? 1 : 0) != 1 ||
      EVP_CipherUpdate(cipher.get(), bytes_of(output), &size, bytes_of(input),
                       static_cast<int>(input.size())) != 1 ||
      EVP_CipherFinal(cipher.get(), bytes_of(output) + size, &last) != 1)
    throw Mistake("the key does not decrypt the text");
  return output.substr(0, size + last);
}

Value encrypt_text(Arguments args) {
  if (args[1].string().empty()) return args[1];
  std::string vector(kAesBlock, '\0');
  if (RAND_bytes(bytes_of(vector), kAesBlock) != 1) throw Mistake("there are no random bytes");
  return encode_base64(vector + aes_cbc(args[0].string(), vector, args[1].string(), true));
}

Value decrypt_text(Arguments args) {
  if (args[1].string().empty()) return args[1];
  const std::string sealed = decode_base64(args[1].string()).value_or("");
  if (sealed.size() < kAesBlock) throw Mistake("the text is not what encryptAES gives");
  return aes_cbc(args[0].string(), sealed, sealed.substr(kAesBlock), false);
}

std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U),
          static_cast<char>(number >> 8U), static_cast<char>(number)};
}

// COUNTER TYPE PASSWORD USER SITE, by the Master Password algorithm.
Value derived_password(Arguments args, Context& context) {
  static const StringMap kShapes{
      {"maximum", "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"},
      {"long",
       "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno "
       "CvcvnoCvccCvcv CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno "
       "CvccnoCvccCvcv CvccCvccnoCvcv CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno "
       "CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno"},
      {"medium", "CvcnoCvc CvcCvcno"},
      {"short", "Cvcn"},
      {"basic", "aaanaaan aannaaan aaannaaa"},
      {"pin", "nnnn"}};
  static const std::map<char, std::string> kLetters{
      {'C', "BCDFGHJKLMNPQRSTVWXYZ"},
      {'v', "aeiou"},
      {'c', "bcdfghjklmnpqrstvwxyz"},
      {'a', "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz"},
      {'n', "0123456789"},
      {'o', "@&%?,=[]_:-+*$#!'^~;()/."},
      {'x', "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz0123456789!@#$%^&*()"}};
  const std::string* shapes = lookup(kShapes, args[1].string());
  if (shapes == nullptr) return "cannot find password template " + args[1].string();
  charge_share(50, context);
  const auto scoped = [](const std::string& text) {
    return "com.lyndir.masterpassword" + big_endian(text.size()) + text;
  };
  const std::string& password = args[2].string();
  const std::string salt = scoped(args[3].string());
  std::string key(64, '\0');
  if (EVP_PBE_scrypt(password.data(), password.size(), bytes_of(salt), salt.size(), 32'768, 8, 2,
                     64 * kMebibyte, bytes_of(key), key.size()) != 1)
    throw Mistake("the key cannot be derived");
  const std::string seed =
      hmac_sha256(key, scoped(args[4].string()) + big_endian(args[0].integer()));
  const auto pick = [&](const auto& choices, std::size_t i) {
    return choices[bytes_of(seed)[i] % choices.size()];
  };
  std::string result = pick(split(*shapes, " "), 0);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = pick(kLetters.at(result[i]), i + 1);
  return result;
}

Value private_key(Arguments args, Context& context) {
  static const std::map<std::string, KeyType> kTypes{{"", KeyType::kRsa4096},
                                                     {"rsa", KeyType::kRsa4096},
                                                     {"dsa", KeyType::kDsa},
                                                     {"ecdsa", KeyType::kEcdsa},
                                                     {"ed25519", KeyType::kEd25519}};
  const KeyType* type = lookup(kTypes, args[0].string());
  if (type == nullptr) return "Unknown type " + args[0].string();
  charge_share(20, context);
  return make_key(*type);
}

Value pair_value(const KeyPair& pair) {
  return Struct{.type = "sprig.certificate",
                .fields = {{"Cert", pair.certificate}, {"Key", pair.key}},
                .native = pair};
}

// With no argument at `key_at`, it has a new key.
CertificateOrder order_for(Arguments args, std::size_t days_at, std::size_t key_at,
                           Context& context) {
  constexpr std::int64_t kMostDays = 1'000'000;
  charge_share(50, context);
  CertificateOrder order{
      .common_name = args[0].string(),
      .days = static_cast<int>(std::clamp<std::int64_t>(args[days_at].integer(), 0, kMostDays)),
      .from = context.inputs().now,
      .key = args.size() > key_at ? args[key_at].string() : make_key(KeyType::kRsa2048)};
  if (days_at > 1) {
    order.addresses = loose_strings(args[1]);
    order.host_names = loose_strings(args[2]);
  }
  return order;
}

// NAME DAYS [KEY].
Value authority(Arguments args, Context& context) {
  return pair_value(or_mistake(make_authority(order_for(args, 1, 2, context))));
}

// NAME ADDRESSES HOSTS DAYS [KEY].
Value self_signed(Arguments args, Context& context) {
  return pair_value(or_mistake(make_certificate(order_for(args, 3, 4, context), std::nullopt)));
}

// NAME ADDRESSES HOSTS DAYS AUTHORITY [KEY].
Value signed_by_authority(Arguments args, Context& context) {
  return pair_value(or_mistake(make_certificate(order_for(args, 3, 5, context),
                                                native_of<KeyPair>(args[4], "a certificate"))));
}

Value given_pair(Arguments args, Context& context) {
  charge_share(1000, context);
  const KeyPair pair{decode_base64(args[0].string()).value_or(""),
                     decode_base64(args[1].string()).value_or("")};
  if (!is_readable(pair)) throw Mistake("give a certificate and a key, each as PEM in base64");
  return pair_value(pair);
}

}  // namespace

Functions sprig_crypto_functions() {
  return {
      {"sha1sum", {1, 1, [](Arguments a) -> Value { return digest("SHA1", a[0].string()); }}},
      {"sha256sum", {1, 1, [](Arguments a) -> Value { return digest("SHA256", a[0].string()); }}},
      {"sha512sum", {1, 1, [](Arguments a) -> Value { return digest("SHA512", a[0].string()); }}},
      {"adler32sum", {1, 1, adler_sum}},
      {"bcrypt",
       ever_changing(
           {1, 1, [](Arguments a, Context& c) -> Value { return hashed_password(a[0], c); }})},
      {"htpasswd", ever_changing({2, 2, password_line})},
      {"encryptAES", ever_changing({2, 2, encrypt_text})},
      {"decryptAES", {2, 2, decrypt_text}},
      {"derivePassword", {5, 5, derived_password}},
      {"genPrivateKey", ever_changing({1, 1, private_key})},
      {"genCA", ever_changing({2, 2, authority})},
      {"genCAWithKey", ever_changing({3, 3, authority})},
      {"genSelfSignedCert", ever_changing({4, 4, self_signed})},
      {"genSelfSignedCertWithKey", ever_changing({5, 5, self_signed})},
      {"genSignedCert", ever_changing({5, 5, signed_by_authority})},
      {"genSignedCertWithKey", ever_changing({6, 6, signed_by_authority})},
      {"buildCustomCert", {2, 2, given_pair}}};
}

}  // namespace drover::gotemplate
