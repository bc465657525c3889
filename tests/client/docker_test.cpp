#include <gmock/gmock.h>

#include "agent/contracts/engine_stream.h"
#include "agent/drivers/docker/container_spec.h"
#include "agent/drivers/docker/registry.h"
#include "agent/drivers/task/cpu_weight.h"
#include "base/base64.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using client::docker::ImageName;

TEST(ImageName, GivesItsTagAndItsRegistry) {
  for (const auto& [written, text, registry] : std::initializer_list<std::array<const char*, 3>>{
           {"redis", "redis:latest", "docker.io"},
           {"team/app:1.2", "team/app:1.2", "docker.io"},
           {"localhost/app", "localhost/app:latest", "localhost"},
           {"https://a.example:5000/team/app:7", "a.example:5000/team/app:7", "a.example:5000"},
           {"redis:7@sha256:ab12", "redis@sha256:ab12", "docker.io"}}) {
    const ImageName name = ImageName::parse(written).value();
    EXPECT_EQ(name.text(), text);
    EXPECT_EQ(name.registry(), registry);
  }
}

// The first three are figures that the runtimes' makers have published.
TEST(CpuWeights, AreTheSameForAProcessAndUnderACurrentRuntime) {
  EXPECT_EQ(client::weight_of(2000), 77);
  EXPECT_EQ(client::curved_weight_of(2000), 170);
  EXPECT_EQ(client::curved_weight_of(22'000), 1204);
  for (const int shares : {2, 50, 100, 1024, 2000, 16'000, 262'144})
    EXPECT_EQ(client::curved_weight_of(client::shares_for_curve(shares)), client::weight_of(shares))
        << shares;
}

TEST(Devices, ThatOpenADiskOrMemoryAreKnownByNumberOrName) {
  using client::docker::opens_disk_or_memory;
  EXPECT_TRUE(opens_disk_or_memory(1, 1, "renamed"));
  EXPECT_TRUE(opens_disk_or_memory(1, 4, "port"));
  EXPECT_TRUE(opens_disk_or_memory(21, 0, "sg0"));
  EXPECT_TRUE(opens_disk_or_memory(241, 0, "nvme0"));
  EXPECT_FALSE(opens_disk_or_memory(1, 3, "null"));
  EXPECT_FALSE(opens_disk_or_memory(195, 0, "nvidia0"));
}

TEST(ImageName, CannotChangeThePathOfARequest) {
  for (const char* text :
       {"", "../containers/x", "a/../b", "a?all=1", "a b", "a\r\nHost: x", "${NOMAD_META_image}"})
    EXPECT_FALSE(ImageName::parse(text)) << text;
}

TEST(Credentials, ComeFromAConfigFileAsPeopleSaveIt) {
  const TemporaryFolder folder;
  const std::string entry = fmt::format(R"({{"auth": "{}"}})", encode_base64("me:a:b"));
  ASSERT_TRUE(os::write_file_durably(
      folder / "config.json",
      "\xEF\xBB\xBF{\"auths\": {\r\n\"https://index.docker.io/v1/\": " + entry + "}}\r\n\r\n"));
  const auto credentials = [&](const char* image) {
    return decode_base64(client::docker::credentials_for(ImageName::parse(image).value(),
                                                         std::nullopt, {folder / "config.json", ""},
                                                         os::Flag())
                             .value());
  };
  const Json hub = parse_json(credentials("redis").value()).value();
  EXPECT_EQ(text_at(hub, "username"), "me");
  EXPECT_EQ(text_at(hub, "password"), "a:b");
  EXPECT_EQ(credentials("a.example/redis"), "");
}

TEST(EngineStream, ReadsTheSameWhereverItIsCut) {
  const auto frame = [](char stream, const std::string& text) {
    return std::string{stream,
                       0,
                       0,
                       0,
                       0,
                       0,
                       static_cast<char>(text.size() >> 8U),
                       static_cast<char>(text.size())} +
           text;
  };
  const std::string large(400, 'x');
  const std::string bytes = frame(1, "a") + frame(2, "") + frame(2, large) + frame(1, "bc");
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    shim::EngineStream stream(false);
    std::array<std::string, 2> texts;
    for (std::size_t at = 0; at < bytes.size(); at += size)
      stream.feed(bytes.substr(at, size), [&](bool is_error, std::string_view piece) {
        texts.at(is_error ? 1 : 0) += piece;
      });
    ASSERT_THAT(texts, ::testing::ElementsAre("abc", large)) << size;
  }
}

}  // namespace
}  // namespace drover::testing
