#include <algorithm>

#include "base/unicode.h"
#include "lang/gotemplate/sprig/sprig.h"

namespace drover::gotemplate {

namespace {

bool is_capital(char32_t c) { return to_lower(c) != c; }
bool is_joint(char32_t c) { return c == '-' || c == '_' || is_space(c); }

// `change` is told whether the letter follows white space, and gives 0 to drop it.
Value each_letter(const Value& text, char32_t (*change)(char32_t letter, bool begins_word)) {
  std::u32string result;
  bool begins_word = true;
  for (const char32_t letter : decode_utf8(text.string())) {
    if (const char32_t made = change(letter, std::exchange(begins_word, is_space(letter))))
      result += made;
  }
  return encode_utf8(result);
}

enum class Run : std::uint8_t { kLetters, kCapitalized, kDigits, kJoint, kMarks };
struct Word {
  Run kind;
  std::u32string letters;
};

Run run_of(char32_t c) {
  if (is_joint(c)) return Run::kJoint;
  if (is_capital(c)) return Run::kCapitalized;
  if (is_mark_or_digit(c)) return Run::kDigits;
  return c < 0x80 && std::ispunct(static_cast<int>(c)) != 0 ? Run::kMarks : Run::kLetters;
}

// "HTTPServer2x" is "HTTP", "Server", "2" and "x".
std::vector<Word> words_of(const std::string& text) {
  const std::u32string letters = decode_utf8(small(text));
  const auto run_at = [&](std::size_t i) {
    return i < letters.size() ? run_of(letters[i]) : Run::kJoint;
  };
  std::vector<Word> words;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const Run run = run_at(i);
    const bool begins_name = run == Run::kCapitalized && run_at(i + 1) == Run::kLetters;
    const bool goes_on =
        i > 0 && !begins_name &&
        (run == run_at(i - 1) || (run == Run::kLetters && run_at(i - 1) == Run::kCapitalized));
    if (!goes_on) words.push_back({run, {}});
    words.back().letters += letters[i];
  }
  return words;
}

// Digits begin a word if small letters follow them, and else end the word before.
template <char32_t Joint>
Value in_joined_case(Arguments args) {
  const std::vector<Word> words = words_of(args[0].string());
  const auto kind_at = [&](std::size_t i) {
    return i < words.size() ? words[i].kind : Run::kJoint;
  };
  std::u32string result;
  bool follows_digits = false;  // The word so far began with digits, and takes in what is small.
  for (std::size_t i = 0; i < words.size(); ++i) {
    const Run kind = words[i].kind;
    const bool is_apart = i == 0 || kind >= Run::kJoint || kind_at(i - 1) >= Run::kJoint;
    const bool is_small = kind == Run::kLetters || kind == Run::kDigits;
    const bool ends_word = kind == Run::kDigits && kind_at(i + 1) != Run::kLetters;
    if (!is_apart && !(is_small && follows_digits) && !ends_word) result += Joint;
    follows_digits = kind == Run::kDigits || (is_small && follows_digits);
    for (const char32_t letter : words[i].letters)
      result += kind == Run::kJoint ? Joint : to_lower(letter);
  }
  return encode_utf8(result);
}

Value in_camel_case(Arguments args) {
  const std::u32string letters = decode_utf8(args[0].string());
  std::u32string result;
  bool has_word = false;
  bool is_shouting = false;  // The word has had only capitals.
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const char32_t letter = letters[i];
    if (is_joint(letter)) {
      result += letter;
    } else if (i == 0 || is_joint(letters[i - 1])) {
      if (std::exchange(has_word, true)) result.pop_back();
      is_shouting = is_capital(letter);
      result += to_upper(letter);
    } else {
      is_shouting = is_shouting && is_capital(letter);
      result += is_shouting ? to_lower(letter) : letter;
    }
  }
  return encode_utf8(result);
}

Value wrapped(std::string_view rest, std::int64_t wanted_width, const std::string& line_end,
              bool cuts_words) {
  const auto width = static_cast<std::size_t>(std::max<std::int64_t>(wanted_width, 1));
  Strings lines;
  for (rest = small(rest); rest.size() > width;) {
    std::size_t end = rest.rfind(' ', width);
    if (end == std::string::npos && !cuts_words) end = rest.find(' ');
    if (end == std::string::npos && !cuts_words) break;
    if (rest[0] != ' ') lines.emplace_back(rest.substr(0, end == std::string::npos ? width : end));
    const std::size_t taken = end == std::string::npos ? width : end + 1;
    rest.remove_prefix(rest[0] == ' ' ? 1 : taken);
  }
  lines.emplace_back(rest);
  return joined(lines, line_end.empty() ? "\n" : line_end);
}

Value shuffled(Arguments args) {
  std::u32string letters = decode_utf8(args[0].string());
  for (std::size_t left = letters.size(); left > 1; --left)
    std::swap(letters[left - 1], letters[random_below(left)]);
  return encode_utf8(letters);
}

char32_t untitled(char32_t c, bool begins_word) { return begins_word ? to_lower(c) : c; }
char32_t in_other_case(char32_t c, bool) { return is_capital(c) ? to_lower(c) : to_upper(c); }
char32_t unless_space(char32_t c, bool) { return is_space(c) ? 0 : c; }
char32_t if_initial(char32_t c, bool begins_word) { return begins_word && !is_space(c) ? c : 0; }

}  // namespace

Functions sprig_word_functions() {
  return {
      {"untitle", {1, 1, [](Arguments a) { return each_letter(a[0], untitled); }}},
      {"swapcase", {1, 1, [](Arguments a) { return each_letter(a[0], in_other_case); }}},
      {"nospace", {1, 1, [](Arguments a) { return each_letter(a[0], unless_space); }}},
      {"initials", {1, 1, [](Arguments a) { return each_letter(a[0], if_initial); }}},
      {"snakecase", {1, 1, in_joined_case<'_'>}},
      {"kebabcase", {1, 1, in_joined_case<'-'>}},
      {"camelcase", {1, 1, in_camel_case}},
      {"wrap",
       {2, 2, [](Arguments a) { return wrapped(a[1].string(), a[0].integer(), "", false); }}},
      {"wrapWith",
       {3, 3,
        [](Arguments a) { return wrapped(a[2].string(), a[0].integer(), a[1].string(), true); }}},
      {"shuffle", ever_changing({1, 1, shuffled})}};
}

}  // namespace drover::gotemplate
