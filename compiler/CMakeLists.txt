# mote-compiler: source in any form becomes a .mtfx.
add_library(mote-compiler)
mote_configure_target(mote-compiler)
mote_add_folder(mote-compiler)
mote_add_headers(mote-compiler)
target_link_libraries(mote-compiler PUBLIC mote PRIVATE m)
file(GLOB sources CONFIGURE_DEPENDS assemble/*.c base/*.c codegen/*.c import/*.c ir/*.c lower/*.c model/*.c
    modules/*.c node_graph/*.c syntax/*.c)

pkg_check_modules(STB IMPORTED_TARGET GLOBAL stb)
if(STB_FOUND)
    list(FILTER sources EXCLUDE REGEX "/no_image.c$")
    target_link_libraries(mote-compiler PRIVATE PkgConfig::STB)
else()
    list(FILTER sources EXCLUDE REGEX "/image.c$")
    mote_report_missing("stb_image" libstb-dev "effects cannot read images")
endif()

pkg_check_modules(JANSSON IMPORTED_TARGET GLOBAL jansson>=2.11)
if(JANSSON_FOUND)
    list(FILTER sources EXCLUDE REGEX "/no_jansson.c$")
    target_link_libraries(mote-compiler PRIVATE PkgConfig::JANSSON)
else()
    list(FILTER sources EXCLUDE REGEX "/jansson.c$")
    mote_report_missing("Jansson" libjansson-dev "node graphs can be written, but not read")
endif()

file(GLOB modules CONFIGURE_DEPENDS modules/*.mote)
add_custom_command(OUTPUT stock.c DEPENDS modules/embed.cmake ${modules} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=stock.c -P ${CMAKE_CURRENT_SOURCE_DIR}/modules/embed.cmake)
target_sources(mote-compiler PRIVATE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/stock.c)
