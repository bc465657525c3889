#include "model/storage.h"

#include <gmock/gmock.h>

#include "model/artifact_source.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

std::string reading_of(std::string text, StringMap options = {}) {
  const Result<model::Source> source =
      model::parse_source({.getter_source = std::move(text), .getter_options = std::move(options)});
  if (!source) return source.error().message;
  constexpr std::array kKinds{"http", "git", "file", "s3", "gcs"};
  std::string reading =
      fmt::format("{} {}", kKinds.at(static_cast<std::size_t>(source->kind)), source->address);
  if (!source->folder.empty()) reading += " folder=" + source->folder;
  for (const auto& [name, value] : source->options) reading += fmt::format(" {}={}", name, value);
  return reading;
}

TEST(ArtifactSource, ShorthandsAreWrittenOut) {
  for (const auto& [text, reading] : std::initializer_list<std::pair<const char*, const char*>>{
           {"https://a.example/x.zip", "http https://a.example/x.zip"},
           {"https://a.example/x.zip//inner/bin?archive=zip",
            "http https://a.example/x.zip folder=inner/bin archive=zip"},
           {"http://[::1]:8080/x", "http http://[::1]:8080/x"},
           {"git::https://a.example/repo//docs?ref=v1",
            "git https://a.example/repo folder=docs ref=v1"},
           {"https://a.example/repo.git", "git https://a.example/repo.git"},
           {"git@a.example:team/repo.git//docs", "git git@a.example:team/repo.git folder=docs"},
           {"git::ssh://git@a.example:2222/repo", "git ssh://git@a.example:2222/repo"},
           {"github.com/team/repo/docs", "git https://github.com/team/repo.git folder=docs"},
           {"https://github.com/team/repo/archive/main.zip",
            "http https://github.com/team/repo/archive/main.zip"},
           {"git::file:///srv/repo", "git file:///srv/repo"},
           {"s3::https://a.example/x", "s3 https://a.example/x"},
           {"bucket.s3.amazonaws.com/x", "s3 https://bucket.s3.amazonaws.com/x"},
           {"www.googleapis.com/storage/v1/b/x", "gcs https://www.googleapis.com/storage/v1/b/x"},
           {"file:///srv/x", "file file:///srv/x"},
           {"/srv/x", "file file:///srv/x"}})
    EXPECT_EQ(reading_of(text), reading);
}

TEST(ArtifactSource, TheServersPartOfAQueryIsKeptAsWritten) {
  EXPECT_EQ(
      reading_of("https://a.example/x?z=%2Fa+b&checksum=md5%3A1&a=http://b//c", {{"v", "1 2"}}),
      "http https://a.example/x?z=%2Fa+b&a=http://b//c&v=1%202 checksum=md5:1");
}

TEST(ArtifactSource, WhatIsNotBuiltIsRefusedByName) {
  EXPECT_THAT(reading_of("hg::https://a.example/x"), HasSubstr("hg is not supported"));
  EXPECT_THAT(reading_of("ftp://a.example/x"), HasSubstr("ftp is not supported"));
  EXPECT_THAT(reading_of("git::https://a.example/r", {{"tag", "1"}}), HasSubstr("\"tag\""));
  EXPECT_THAT(reading_of(""), HasSubstr("must be specified"));
}

TEST(ArtifactSource, ItsNameHoldsNoSecret) {
  EXPECT_EQ(model::public_name("https://me:p@ss@a.example/x?signature=1"), "https://a.example/x");
}

TEST(Sizes, AreDecimalOrBinary) {
  EXPECT_EQ(parse_size("512"), 512);
  EXPECT_EQ(parse_size("1.5 kB"), 1500);
  EXPECT_EQ(parse_size("2MiB"), 2 << 20);
  for (const char* bad : {"", "GB", "-1", "1 parsec", "1xB", "nan", "1e30"})
    EXPECT_FALSE(parse_size(bad)) << bad;
}

}  // namespace
}  // namespace drover::testing
