#include "gotemplate/template.h"

#include <gmock/gmock.h>

namespace drover::gotemplate {
namespace {

std::string render(std::string_view text, Delimiters delimiters = {}) {
  const auto result = Template::parse(text, delimiters).and_then([](const Template& parsed) {
    return parsed.render([](const std::string& name) { return "<" + name + ">"; });
  });
  return result ? *result : result.error().message;
}

TEST(Template, RendersTextAndEnv) {
  EXPECT_EQ(render(R"(a {{env "X"}} {{ `Y` | env }} {{ env (env "Z") }} {{ "}}\n" }})"),
            "a <X> <Y> <<Z>> }}\n");
  EXPECT_EQ(render("a \n{{- /* }} */ -}}\n b"), "ab");
  EXPECT_EQ(render(R"({{ x }} [[ env "X" ]])", {"[[", "]]"}), "{{ x }} <X>");
}

TEST(Template, RefusesTheRestByNameAndLine) {
  EXPECT_THAT(render("\n\n{{ range x }}"),
              ::testing::StartsWith("line 3: \"range\" is not supported yet"));
  EXPECT_THAT(render(R"({{ env "X" | toUpper}})"), ::testing::HasSubstr("\"toUpper\" is not"));
  EXPECT_EQ(render(R"({{ env "X")"), "line 1: unclosed action");
}

}  // namespace
}  // namespace drover::gotemplate
