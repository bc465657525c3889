#include "agent/server/key_file.h"

#include "base/base64.h"
#include "io/os/system.h"

namespace drover::server {

Result<Cipher> read_key(const KeyFile& file, bool is_in_use) {
  Result<std::string> text = os::read_file(file.path);
  if (!text && text.error().code == Error::Code::kNotFound && file.may_be_made && !is_in_use) {
    text = encode_base64(os::random_bytes(Cipher::kKeySize)) + "\n";
    TRY(os::write_file_durably(file.path, *text));
  }
  if (!text)
    return invalid("cannot read the key to the variables: {}{}{}", text.error().message,
                   is_in_use ? ". The store has variables, so put the file back" : "",
                   is_in_use ? kIfKeyIsLost : "");
  const std::string key = decode_base64(trim(clean_text(*text))).value_or("");
  if (key.size() == Cipher::kKeySize) return Cipher(key);
  return invalid("{0} must hold {1} bytes in base64, as `openssl rand -base64 {1}` prints them",
                 file.path.native(), Cipher::kKeySize);
}

}  // namespace drover::server
