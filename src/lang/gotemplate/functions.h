#pragma once

#include <memory>
#include <set>

#include "base/text.h"
#include "lang/gotemplate/template.h"
#include "lang/gotemplate/value.h"

namespace re2 {
class RE2;
}

namespace drover::gotemplate {

// What one rendering's functions share.
class Context {
 public:
  explicit Context(const Template::Inputs& inputs) : inputs_(inputs) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  // Empties every map that was changed, since such maps may hold each other.
  ~Context();

  [[nodiscard]] const Template::Inputs& inputs() const { return inputs_; }
  [[nodiscard]] const Value& scratch() const { return scratch_; }
  // One step, and more for these bytes. Throws a Mistake past the limit.
  void charge(std::size_t bytes = 0);
  // The only way to change a map.
  Value::Map& edit(const Value& map);

 private:
  const Template::Inputs& inputs_;
  std::size_t steps_ = 0;
  Value scratch_ = Value::Map();
  std::map<Value::Map*, Value> edited_;
};

// It throws a Mistake. With neither way to call it, the renderer runs it itself.
struct Function {
  static constexpr std::size_t kAny = -1;
  using Plain = Value (*)(Arguments);
  using WithContext = Value (*)(Arguments, Context&);

  Function(std::size_t fewest_arguments, std::size_t most_arguments)
      : least(fewest_arguments), most(most_arguments) {}
  Function(std::size_t fewest_arguments, std::size_t most_arguments, Plain body)
      : least(fewest_arguments), most(most_arguments), call(body) {}
  Function(std::size_t fewest_arguments, std::size_t most_arguments, WithContext body)
      : least(fewest_arguments), most(most_arguments), call_with_context(body) {}

  std::size_t least;
  std::size_t most;
  Plain call = nullptr;
  WithContext call_with_context = nullptr;
  bool is_query = false;
  bool is_shallow = false;
  bool is_volatile = false;
};
using Functions = std::map<std::string, Function, std::less<>>;

// Marks a function that does not walk its first argument, so neither that nor its result is
// charged.
Function shallow(Function function);
// Marks a function of the time or of chance.
Function ever_changing(Function function);

// These throw a Mistake that says what is wrong.
const Function& find_function(std::string_view name, Dialect dialect);
void check_call(std::string_view name, const Function& function, std::size_t arguments);
// For before a large value is made.
void require_size(std::size_t bytes);
// For a text that is about to be taken apart.
std::string_view small(std::string_view text);
// For a method. `arguments` are returned if there are `count` of them.
Arguments exactly(std::size_t count, Arguments arguments);

// The cost of copying a value without what its items hold.
std::size_t shallow_weight(const Value& value);
Strings function_names(Dialect dialect);

Functions builtin_functions();
Functions string_functions();
Functions number_functions();
Functions encoding_functions();
Functions collection_functions();
Functions surroundings_functions();
Functions sprig_functions();
Functions address_functions();

// What the tables share.
// As spew's, `%#v` gives a value's type before it.
std::string go_printf(std::string_view format, Arguments arguments, bool is_spew = false);
std::string go_quoted(std::string_view text);
// An empty separator stands between every two characters.
Strings parts_of(const std::string& text, const std::string& separator);
std::string joined(const Strings& parts, const std::string& separator);
std::string replaced(const std::string& text, const std::string& old, const std::string& fresh);
std::string in_title_case(const std::string& text);
// Unlike contains(), it takes linear time.
bool has_part(std::string_view text, std::string_view part);
// Charges for matching `text`.
std::unique_ptr<re2::RE2> compiled(const std::string& pattern, const std::string& text,
                                   Context& context);
std::string replace_by_pattern(const std::string& pattern, const std::string& text,
                               const std::string& replacement, Context& context);
// Changes `base`. An entry of `more` wins if `overrides`, or if the base's is absent or empty.
void merge_into(const Value& base, const Value& more, bool overrides, Context& context);

}  // namespace drover::gotemplate
