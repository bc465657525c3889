#include <gmock/gmock.h>

#include "base/random.h"
#include "lang/hcl/functions.h"
#include "lang/hcl/parse.h"
#include "support/files.h"

namespace drover::testing {
namespace {

using ::testing::HasSubstr;

// The value as JSON, or the diagnostic.
std::string evaluate(const std::string& text) {
  static const hcl::Functions kFunctions = hcl::standard_functions();
  const hcl::Source source("test", text);
  hcl::Budget budget;
  const hcl::Value none = hcl::Value::Fields{};
  const hcl::Scope scope{&budget, &kFunctions, true, nullptr, {{"var", none}, {"local", none}}};
  try {
    return hcl::encode_json(hcl::evaluate(hcl::parse_expression(source), scope));
  } catch (const hcl::Diagnostic& diagnostic) {
    return diagnostic.render();
  }
}

std::string repeat(std::string_view text, int times) {
  return join(Strings(times, std::string(text)), "");
}

TEST(Expressions, GiveWhatNomadGives) {
  int cases = 0;
  for (const std::string& line : split(read(data("expressions.txt")), "\n")) {
    if (line.empty() || line.starts_with('#')) continue;
    const Strings parts = split(line, "  #=> ");
    ++cases;
    if (parts[1] == "error") {
      EXPECT_THAT(evaluate(parts[0]), HasSubstr(": error: ")) << parts[0];
    } else {
      EXPECT_EQ(evaluate(parts[0]), parts[1]) << parts[0];
    }
  }
  EXPECT_GT(cases, 400);
}

TEST(Expressions, Heredocs) {
  EXPECT_EQ(evaluate("<<E\n  a\\n\n  ${1}\n  E\n"), R"("  a\\n\n  1\n")");
  EXPECT_EQ(evaluate("<<-E\n    a\n\n      b\n  E\n"), R"("a\n\n  b\n")");
  EXPECT_EQ(evaluate("<<-E\n  a\n${1}\nE\n"), R"("  a\n1\n")");
  EXPECT_EQ(evaluate("<<E\n%{ for x in [1, 2] ~}\n${x}\n%{ endfor ~}\nE\n"), R"("1\n2\n")");
  EXPECT_EQ(evaluate("<<E\r\na\r\nE\r\n"), R"("a\n")");
  EXPECT_EQ(evaluate("<<E \na\nE \n"), R"("a\n")");
  EXPECT_THAT(evaluate("<<E\ra\rE\r"), HasSubstr("Lines end in CR alone"));
  EXPECT_EQ(evaluate("<<E\nE\n"), R"("")");
  EXPECT_THAT(evaluate("<<E\nnot E\n"), HasSubstr("Unclosed heredoc"));
}

TEST(Expressions, RandomFunctions) {
  EXPECT_EQ(evaluate("[strlen(uuidv4()), uuidv4() == uuidv4()]"), "[36,false]");
  EXPECT_THAT(evaluate(R"(bcrypt("secret", 4))"), ::testing::MatchesRegex(R"("\$2a\$04\$.{53}")"));
}

TEST(Expressions, DiagnosticShowsThePlaceInCharacters) {
  EXPECT_EQ(evaluate("[\n\"é\", uper(1)]"),
            "test:2:6: error: Call to unknown function \"uper\". Did you mean \"upper\"?\n"
            "    2 | \"é\", uper(1)]\n"
            "      |      ^^^^^^^");
}

TEST(Expressions, LimitsAreNamed) {
  for (const std::string& text :
       Strings{repeat("[", 200), repeat("-", 200) + "1", "1" + repeat("+1", 600),
               "[]" + repeat("[*]", 200), "\"" + repeat("%{if true}", 200) + "\"",
               R"(indent(1000000000, "\n"))",
               R"(replace(format("%9999s", ""), " ", format("%9999s", "")))",
               R"(yamldecode("&a [*a]"))", "try(setproduct(range(999), range(999), range(999)), 0)",
               R"(bcrypt("a", 31))"}) {
    EXPECT_THAT(evaluate(text), ::testing::ContainsRegex("[Ll]imit")) << text.substr(0, 60);
  }
  EXPECT_THAT(evaluate("1e999999999"), HasSubstr("out of range"));
}

TEST(Expressions, DamagedInputGivesAValueOrADiagnostic) {
  const Strings lines = split(read(data("expressions.txt")), "\n");
  Random random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string text = split(lines[random.below(std::ssize(lines))], "  #=> ")[0] + " ";
    const std::string& donor = lines[random.below(std::ssize(lines))];
    text.replace(random.below(std::ssize(text)), random.below(4),
                 donor.substr(random.below(std::ssize(donor)), random.below(6)));
    EXPECT_NO_THROW(evaluate(text)) << text;
  }
}

}  // namespace
}  // namespace drover::testing
