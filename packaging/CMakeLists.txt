# What `cmake --install` puts under its prefix. scripts/package wraps the same tree.

# drover looks for the other programs beside its own real path, so bin/ gets only a link.
install(TARGETS drover drover-shim drover-join drover-fetch drover-lifecycle DESTINATION libexec/drover)
file(CREATE_LINK ../libexec/drover/drover ${CMAKE_CURRENT_BINARY_DIR}/drover SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/drover DESTINATION bin)

install(DIRECTORY etc DESTINATION share/drover)
install(FILES copyright ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE ../README.md
        DESTINATION share/doc/drover)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/drover)

install(CODE "set(drover [[$<TARGET_FILE:drover>]])")
install(SCRIPT install_generated.cmake)
