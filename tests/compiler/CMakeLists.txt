add_library(mote-asset-kit STATIC asset_kit.c)
mote_configure_target(mote-asset-kit)
target_link_libraries(mote-asset-kit PUBLIC mote-test-support)
mote_add_folder_tests("" mote-asset-kit)

# The tests of images write their files with the libraries that read them.
target_link_libraries(images_test PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::STB>)
target_link_libraries(image_tags_test PRIVATE $<TARGET_NAME_IF_EXISTS:PkgConfig::STB>)
if(WEBP_DECODER_FOUND)
    mote_add_test(webp_test optional/webp_test.c mote-asset-kit PkgConfig::WEBP_DECODER)
endif()
if(OPENEXR_FOUND)
    mote_add_test(exr_test optional/exr_test.c mote-asset-kit PkgConfig::OPENEXR)
endif()

# The system need not have this locale: the test makes its own from Debian's sources.
target_compile_definitions(locale_test PRIVATE MOTE_LOCALES="${CMAKE_CURRENT_BINARY_DIR}")
add_test(NAME make_locale COMMAND localedef -i tr_TR -f ISO-8859-9 ${CMAKE_CURRENT_BINARY_DIR}/tr_TR)
set_tests_properties(make_locale PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(locale_test PROPERTIES FIXTURES_REQUIRED locale)

if(ASSIMP_FOUND AND JANSSON_FOUND)
    add_subdirectory(scenes)
endif()
add_subdirectory(schema)
add_subdirectory(stock)
if(JANSSON_FOUND)
    add_subdirectory(node_graph)
endif()
