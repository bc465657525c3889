#include "lang/gotemplate/template.h"

#include <gmock/gmock.h>

#include "base/json.h"
#include "base/text.h"
#include "support/files.h"

namespace drover::gotemplate {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

std::optional<std::string> variable(const std::string& name) {
  return name == "NO_SUCH_VARIABLE" ? std::nullopt : std::optional("<" + name + ">");
}

// The output, or the error.
std::string render(std::string_view text, Delimiters delimiters = {}, bool is_strict = false) {
  const auto result = Template::parse(text, delimiters).and_then([&](const Template& parsed) {
    return parsed.render({variable, is_strict});
  });
  return result ? *result : result.error().message;
}

std::string repeat(std::string_view text, int times) {
  return join(Strings(times, std::string(text)), "");
}

TEST(Template, GivesWhatNomadGives) {
  const Strings cases = split(testing::read(testing::data("templates.txt")), "\n\n");
  for (const std::string& both : cases) {
    const Strings lines = split(both, "\n");
    EXPECT_EQ(render(lines[0]), std::string(parse_json(lines[1])->as_string())) << lines[0];
  }
  EXPECT_GT(cases.size(), 35);
}

TEST(Template, ReadsTheEnvironmentAndOwnDelimiters) {
  EXPECT_EQ(render("{{env `X`}} {{ `Y` | env }} {{ env (mustEnv `Z`) }}"), "<X> <Y> <<Z>>");
  EXPECT_EQ(render("{{ x }} [[- env `X` ]]", {"[[", "]]"}), "{{ x }}<X>");
}

// The recorded answers lack these: Nomad disables the first, and refuses such lists for the rest.
TEST(Template, ExecutesATemplateAndComparesLists) {
  EXPECT_EQ(render("{{ define `a` }}x{{ . }}{{ end }}{{ executeTemplate `a` `y` | toUpper }}"),
            "XY");
  EXPECT_EQ(render("{{ $l := split `,` `a,b` }}{{ $m := split `,` `b,c` }}{{ in $l `a` }} "
                   "{{ contains `c` $l }} {{ containsAll $m $l }} {{ containsAny $m $l }} "
                   "{{ containsNone $m $l }} {{ containsNotAll $m $l }}"),
            "true false false true false true");
}

TEST(Template, ParsingFindsMistakesThatWouldNeverRun) {
  const std::map<std::string, std::string> cases{
      {"{{ toUper `a` }}", R"(Did you mean "toUpper"?)"},
      {"{{ tree `a` }}", R"("tree" is not supported)"},
      {"{{ $x }}", "undefined variable"},
      {"{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}", "undefined variable"},
      {"{{ template `t` }}", "not defined"},
      {"{{ `a` | toUpper `b` }}", "wrong number of args for toUpper: want 1 got 2"},
      {"{{ break }}", "range"},
      {"{{ \"a }}", "unterminated"}};
  for (const auto& [text, mention] : cases) {
    const std::string error = render("a\n{{ if false }}\n" + text + "{{ end }}");
    EXPECT_THAT(error, StartsWith("line 3: ")) << text;
    EXPECT_THAT(error, HasSubstr(mention)) << text;
  }
  EXPECT_EQ(render("{{ env `X`"), "line 1: unclosed action");
}

TEST(Template, RenderingNamesTheLineAndTheCause) {
  EXPECT_EQ(render("\n{{ divide 0 1 }}"), "line 2: error calling divide: integer divide by zero");
  EXPECT_THAT(render("{{ mustEnv `NO_SUCH_VARIABLE` }}"), HasSubstr("NO_SUCH_VARIABLE\" is empty"));
  EXPECT_THAT(render("{{ index `a` 1 }}"), HasSubstr("index out of range: 1"));
  EXPECT_THAT(render("{{ lt 1 `a` }}"), HasSubstr("incompatible types"));
  EXPECT_EQ(render("{{ (parseJSON `{}`).a }}", {}, true),
            R"(line 1: map has no entry for key "a")");
}

TEST(Template, WhatLoopsOrGrowsWithoutBoundMeetsALimit) {
  const Strings cases{
      "{{ range 9000000000000000000 }}{{ end }}",
      "{{ loop 9000000000000000000 }}",
      "{{ define `t` }}{{ template `t` }}{{ end }}{{ template `t` }}",
      "{{ define `t` }}{{ executeTemplate `t` }}{{ end }}{{ template `t` }}",
      "{{ $a := `x` }}{{ range 64 }}{{ $a = print $a $a }}{{ end }}",
      "{{ range 64 }}{{ printf `%999999d` 1 }}{{ end }}",
      "{{ indent 9000000000000000000 `a` }}",
      "{{ parseYAML `&a [*a]` }}",
      "{{ parseYAML `k: &k " + repeat("a", 400'000) + "\nm: &m {*k : 1}\nl: [" + repeat("*m,", 99) +
          "]` }}",
      "{{ regexReplaceAll `` (replaceAll `0` `$9` (printf `%09999d` 0)) (printf `%099999d` 0) }}",
      "{{$k := printf `%0999999d` 0}}{{range 999}}{{index (parseJSON ``) $k}}{{end}}",
      "{{ split `` (printf `%0*d` 4000000 0) }}",
      repeat("{{ $a := 1 }}", 9999),
      "{{ " + repeat("(", 9999) + "1" + repeat(")", 9999) + " }}",
      repeat("{{ if 1 }}", 9999) + repeat("{{ end }}", 9999)};
  for (const std::string& text : cases)
    EXPECT_THAT(render(text).substr(0, 200), HasSubstr("limit")) << text.substr(0, 60);
  EXPECT_THAT(render("", {repeat("<", 99), ">"}), HasSubstr("limit"));
}

}  // namespace
}  // namespace drover::gotemplate
