# The tests of mote-gl, mote render and mote play. They draw with whatever OpenGL there is; Mesa's needs no GPU.
pkg_check_modules(WEBP_READ REQUIRED IMPORTED_TARGET libwebpdemux)
add_library(mote-test-images STATIC image.c)
mote_configure_target(mote-test-images)
target_link_libraries(mote-test-images PUBLIC mote-test-shell PRIVATE PkgConfig::STB_WRITE PkgConfig::WEBP_READ)

foreach(name drawing minification output play gallery library)
    mote_add_test(view_${name}_test ${name}_test.c mote-test-images)
    set_property(TEST view_${name}_test APPEND PROPERTY LABELS opengl)
endforeach()
target_sources(view_library_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/runtime/player/ledger.c)
target_link_libraries(view_library_test PRIVATE mote-gl PkgConfig::EPOXY PkgConfig::SDL2)
