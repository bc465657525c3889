#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/members.hpp>

// Lists the members that base/reflect.h and protocol/codec.h read and write. The order is part of
// the stored format: adding at the end is safe, and any other change needs a migration.
#define DESCRIBE(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))
#define DESCRIBE_ENUM(Type, ...) BOOST_DESCRIBE_ENUM(Type, __VA_ARGS__)

namespace drover {

template <class T>
concept Described = boost::describe::has_describe_members<T>::value;

template <Described T>
using MembersOf = boost::describe::describe_members<T, boost::describe::mod_public>;

template <class T, template <class...> class Template>
constexpr bool kIs = false;
template <template <class...> class Template, class... Args>
constexpr bool kIs<Template<Args...>, Template> = true;

}  // namespace drover
