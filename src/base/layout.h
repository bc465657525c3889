// Declares how a type is stored and sent, apart from its definition. So members, enumerators and
// alternatives can be renamed, reordered, split and packed, and the bytes stay the same.
//
// A number is a position in the encoding, so it is never changed or used again. New ones go at the
// end. A member, enumerator or alternative that its layout does not mention is a compile error.
#pragma once

#include <array>
#include <boost/mp11.hpp>
#include <boost/pfr/tuple_size.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <variant>

namespace drover::layout {

// A field that holds one member as it is.
template <int Number, auto Pointer>
struct Plain {
  static constexpr int kNumber = Number;
  static constexpr int kMembers = 1;
  const char* name;

  void write(const auto& object, const auto& put) const { put(object.*Pointer); }
  void read(auto& object, const auto& get) const { get(object.*Pointer); }
};

// A field whose value the struct keeps in another form. Without `to_stored`, it is written empty.
template <int Number, class T, class Stored>
struct Converted {
  static constexpr int kNumber = Number;
  static constexpr int kMembers = 0;
  const char* name;
  void (*from_stored)(T&, Stored);
  Stored (*to_stored)(const T&) = nullptr;

  void write(const T& object, const auto& put) const {
    put(to_stored == nullptr ? Stored{} : to_stored(object));
  }
  void read(T& object, const auto& get) const {
    Stored stored{};
    get(stored);
    from_stored(object, std::move(stored));
  }
};

// A member that is not stored, or is stored only in converted fields.
template <auto Pointer>
struct NoField {
  static constexpr int kNumber = 0;
  static constexpr int kMembers = 1;
};

template <class T>
concept Struct = requires(const T* type) { fields_of(type); };

template <class... Fields>
consteval bool counts_from_one() {
  int last = 0;
  return ((Fields::kNumber == 0 || Fields::kNumber == ++last) && ...);
}

// Calls `visit` with each field, in the order of their numbers.
template <Struct T>
void for_each_field(const auto& visit) {
  fields_of(static_cast<const T*>(nullptr))([&]<class... Fields>(const Fields&... fields) {
    static_assert(counts_from_one<Fields...>(), "a layout's numbers must be 1, 2, 3 and so on");
    static_assert((Fields::kMembers + ... + 0) == boost::pfr::tuple_size_v<T>,
                  "a member is missing from the layout: give it a FIELD, or NO_FIELD");
    [[maybe_unused]] const auto visit_one = [&]<class Field>(const Field& field) {
      if constexpr (Field::kNumber != 0) visit(field);
    };
    (visit_one(fields), ...);
  });
}

template <class Enum>
struct Enumerator {
  Enum value;
  const char* name;
};

// A variant's alternatives, in their stored order.
template <class Variant>
using Alternatives = decltype(alternatives_of(static_cast<const Variant*>(nullptr)));

}  // namespace drover::layout

// Use each of these macros in the namespace of its type.
// Their arguments are types and names, and their functions serve in headers and source files alike.
// NOLINTBEGIN(bugprone-macro-parentheses,misc-use-internal-linkage)
#define LAYOUT(Type, ...)                                 \
  inline auto fields_of(const Type*) {                    \
    using Self [[maybe_unused]] = Type;                   \
    return [](const auto& visit) { visit(__VA_ARGS__); }; \
  }
#define FIELD(number, member) \
  ::drover::layout::Plain<number, &Self::member> { #member }
#define NO_FIELD(member) \
  ::drover::layout::NoField<&Self::member> {}

// An enumerator or an alternative is stored as its position in the list, from 0.
#define ENUM_LAYOUT(Type, ...)                                                              \
  constexpr auto enumerators_of(Type) {                                                     \
    return std::array{                                                                      \
        BOOST_PP_SEQ_FOR_EACH_I(LAYOUT_ITEM, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))}; \
  }                                                                                         \
  constexpr unsigned stored_number_of(Type value) {                                         \
    switch (value) {                                                                        \
      BOOST_PP_SEQ_FOR_EACH_I(LAYOUT_CASE, Type, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))     \
    }                                                                                       \
    __builtin_trap();                                                                       \
  }
#define LAYOUT_ITEM(r, Type, position, name) \
  ::drover::layout::Enumerator<Type>{Type::name, BOOST_PP_STRINGIZE(name)},
#define LAYOUT_CASE(r, Type, position, name) \
  case Type::name: return position;

#define VARIANT_LAYOUT(Type, ...)                                                                \
  boost::mp11::mp_list<__VA_ARGS__> alternatives_of(const Type*);                                \
  static_assert(                                                                                 \
      std::variant_size_v<Type> == boost::mp11::mp_size<::drover::layout::Alternatives<Type>>(), \
      "an alternative is missing from the layout");
// NOLINTEND(bugprone-macro-parentheses,misc-use-internal-linkage)
