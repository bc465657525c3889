#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>

// Lists the members that base/reflect.h reads and writes. A listed name is part of the stored
// format: adding one is safe, and renaming one needs a migration.
#define DESCRIBE(Type, ...) BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__))
#define DESCRIBE_ENUM(Type, ...) BOOST_DESCRIBE_ENUM(Type, __VA_ARGS__)
