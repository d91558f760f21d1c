mote_add_folder_tests("" mote-test-support)

# The tests of images write their files with the libraries that read them.
target_link_libraries(images_test PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::STB>)

# The system need not have this locale: the test makes its own from Debian's sources.
target_compile_definitions(locale_test PRIVATE MOTE_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME make_locale COMMAND localedef -i tr_TR -f ISO-8859-9 ${CMAKE_CURRENT_BINARY_DIR}/tr_TR)
set_tests_properties(make_locale PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(locale_test PROPERTIES FIXTURES_REQUIRED locale)

add_subdirectory(schema)
add_subdirectory(stock)
if(JANSSON_FOUND)
    add_subdirectory(node_graph)
endif()
