#include "base/json_type.h"

#include <gtest/gtest.h>

namespace drover::testing {
namespace {

JSON_TYPE(Stub,
  (std::string, namespace_),
  (std::optional<Duration>, Limit),
  (Omittable<DateText>, Since));

JSON_SUBTYPE(Whole, Stub,
  (Keyed<int>, Counts),
  (std::vector<Stub>, Parts));

TEST(JsonTypes, TellNullFromAbsentAndKeepTheOrderOfNames) {
  const Whole whole{{"a"}, {{"z", 1}, {"b", 2}}, {{"c", 1us, Instant(1s)}}};
  const std::string text =
      R"({"namespace":"a","Limit":null,"Counts":{"z":1,"b":2},"Parts":[{"namespace":"c","Limit":1000,"Since":"1970-01-01T00:00:01Z"}]})";
  EXPECT_EQ(json_text(whole), text);
  EXPECT_EQ(json_text(from_json<Whole>(parse_json(text).value())), text);
}

TEST(JsonTypes, ReadWhatAnotherVersionSends) {
  const auto whole = from_json<Whole>(
      parse_json(R"({"namespace":7,"Counts":[],"Parts":[null,{"New":1,"Limit":5}]})").value());
  EXPECT_EQ(
      json_text(whole),
      R"({"namespace":"","Limit":null,"Counts":{},"Parts":[{"namespace":"","Limit":null},{"namespace":"","Limit":5}]})");
}

}  // namespace
}  // namespace drover::testing
