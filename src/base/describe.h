#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/members.hpp>

// Lists the members that base/reflect.h reads and writes as JSON. Their names give the keys.
#define DESCRIBE(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))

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
