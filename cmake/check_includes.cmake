# Fails if one of FILES includes a header of the project whose path does not match VISIBLE.
foreach(file IN LISTS FILES)
  file(STRINGS ${file} includes REGEX "^#include \"[a-z_]+/")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${VISIBLE})\"")
  foreach(line IN LISTS includes)
    message(SEND_ERROR "${file}: error: ${line} is of a folder that this one does not use. "
                       "See src/CMakeLists.txt")
  endforeach()
endforeach()
