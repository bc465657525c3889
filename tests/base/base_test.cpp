#include <gtest/gtest.h>

#include "base/base64.h"
#include "base/cipher.h"
#include "base/json.h"
#include "base/text.h"
#include "base/time.h"
#include "base/uuid.h"

namespace drover {
namespace {

TEST(Durations, ReadAndPrintAsInGo) {
  EXPECT_EQ(parse_duration("1h30m"), 90min);
  EXPECT_EQ(parse_duration("-1.5s"), -1500ms);
  for (const char* bad : {"", "5", "1d", "s", "1.2.3s", "1 s", "9999999h"})
    EXPECT_FALSE(parse_duration(bad)) << bad;
  EXPECT_EQ(format_duration(10min), "10m0s");
  EXPECT_EQ(format_duration(1500us), "1.5ms");
  Random random(1);
  for (int round = 0; round < 1000; ++round) {
    const Duration duration(random.next() >> (random.below(63) + 1));
    EXPECT_EQ(parse_duration(format_duration(duration)), duration);
  }
}

TEST(Instants, ThoseTooFarToCountAreClamped) {
  EXPECT_EQ(parse_instant("1970-01-01T02:00:01.000000005+02:00"), Instant{1s + 5ns});
  EXPECT_EQ(parse_instant("0001-01-01T00:00:00Z"), Instant{});
  EXPECT_EQ(parse_instant("1013-01-15T07:59:00.123Z"), Instant{});
  EXPECT_EQ(format_instant(parse_instant("9999-12-31T23:59:59Z").value()), "2200-01-01T00:00:00Z");
  EXPECT_FALSE(parse_instant("tomorrow"));
}

TEST(Uuids, SortAsTheirText) {
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    const Uuid a = Uuid::generate(random);
    const Uuid b = Uuid::generate(random);
    EXPECT_EQ(Uuid::parse(a.text()), a);
    EXPECT_EQ(a < b, a.text() < b.text());
    EXPECT_LE(Uuid::first_with_prefix(a.text().substr(0, round % 37)).value_or(b), a);
  }
  EXPECT_FALSE(Uuid::first_with_prefix("web"));
}

TEST(Base64, RoundTrips) {
  for (const std::string& bytes : Strings{"", "a", "ab", "abc", std::string("\0\xff\0", 3)}) {
    EXPECT_EQ(decode_base64(encode_base64(bytes)), bytes);
  }
}

// Test case 14 of the GCM specification: its tag, and then its ciphertext.
TEST(Cipher, GivesThePublishedAnswer) {
  const std::string nonce(Cipher::kNonceSize, '\0');
  EXPECT_EQ(encode_base64(Cipher().seal(std::string(16, '\0'), "", nonce).substr(nonce.size())),
            "0NHIp5mZa/AmW5i11Iq5Gc6nQD1NYGtuB07F07rznRg=");
}

TEST(Cipher, OpensOnlyWhatIsUnchangedUnderItsKeyAndLabel) {
  const Cipher cipher(std::string(Cipher::kKeySize, 'k'));
  const std::string sealed = cipher.seal("secret", "label", std::string(Cipher::kNonceSize, 'n'));
  EXPECT_EQ(cipher.open(sealed, "label"), "secret");
  EXPECT_FALSE(cipher.open(sealed, "other"));
  EXPECT_FALSE(Cipher().open(sealed, "label"));
  for (std::size_t i = 0; i < sealed.size(); ++i) {
    std::string changed = sealed;
    ++changed[i];
    EXPECT_FALSE(cipher.open(changed, "label")) << i;
    EXPECT_FALSE(cipher.open(sealed.substr(0, i), "label")) << i;
  }
}

TEST(Json, AnyBytesGiveValidText) {
  EXPECT_EQ(to_text(JsonObject{{"b", "\"\x01\xff é"}, {"a:", JsonArray{"[", 1}}}),
            R"({"a:":["[",1],"b":"\"\u0001\ufffd é"})");
}

TEST(Suggestions, AreCloseOrAbsent) {
  EXPECT_EQ(did_you_mean("agrs", {"command", "args"}), " Did you mean \"args\"?");
  EXPECT_EQ(did_you_mean("image", {"command", "args"}), "");
}

}  // namespace
}  // namespace drover
