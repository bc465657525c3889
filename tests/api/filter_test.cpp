#include "agent/api/filter.h"

#include <gtest/gtest.h>

namespace drover::api {
namespace {

Result<bool> passes(std::string_view filter) {
  const Json record =
      parse_json(R"({"ID": "web", "N": 5, "Tags": ["a"], "Meta": {"a.b": "c"}, "Nil": null})")
          .value();
  return TRY(parse_filter(filter))(record);
}

TEST(Filter, Operators) {
  for (const char* filter :
       {"ID == web", "N != 4", R"("a" in Tags)", "b not in Tags", "ID contains `e`",
        R"(Meta["a.b"] == "c")", R"("/Meta/a.b" matches "^c")", "Tags.0 == a", "Meta.x is nil",
        "Tags is not empty", "any Tags as tag { tag == a and N == 5 }",
        "all Meta as key, value { key contains b and value == c }", "Meta.x not matches `.*`",
        "N == 4 and N == 3 or not (Nil is not nil)"}) {
    EXPECT_EQ(passes(filter), true) << filter;
    EXPECT_EQ(passes(fmt::format("not ({})", filter)), false) << filter;
  }
}

TEST(Filter, Mistakes) {
  for (const char* filter :
       {"ID", "ID = web", "(ID == a", "ID == \"a", "ID == a b", "Absent == 1", "Tags == a",
        "ID == 'a'", "any Tags as tag { tag == a", "ID matches `(`"}) {
    EXPECT_FALSE(passes(filter).has_value()) << filter;
  }
}

}  // namespace
}  // namespace drover::api
