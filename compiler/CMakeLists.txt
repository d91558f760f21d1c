# mote-compiler: source in any form becomes a .mtfx.
add_library(mote-compiler)
mote_configure_target(mote-compiler)
mote_add_folder(mote-compiler)
mote_add_headers(mote-compiler)
target_link_libraries(mote-compiler PUBLIC mote PRIVATE m)
file(GLOB sources CONFIGURE_DEPENDS assemble/*.c base/*.c codegen/*.c import/*.c import/images/*.c ir/*.c lower/*.c
    model/*.c modules/*.c node_graph/*.c syntax/*.c)

# Keeps FILE.c if pkg-config finds `module`, and otherwise its stand-in, no_FILE.c. The remaining arguments are those of
# mote_report_missing.
macro(mote_use_if_found prefix module file)
    pkg_check_modules(${prefix} IMPORTED_TARGET GLOBAL ${module})
    if(${prefix}_FOUND)
        list(FILTER sources EXCLUDE REGEX "/no_${file}.c$")
    else()
        list(FILTER sources EXCLUDE REGEX "/${file}.c$")
        mote_report_missing(${ARGN})
    endif()
endmacro()

mote_use_if_found(STB stb stb "stb_image" libstb-dev "effects cannot read PNG, JPEG, TGA or HDR images")
mote_use_if_found(WEBP_DECODER libwebp webp "libwebp" libwebp-dev "effects cannot read WebP images")
mote_use_if_found(OPENEXR OpenEXR>=3.1 exr "OpenEXR" libopenexr-dev "effects cannot read EXR images")
mote_use_if_found(JANSSON jansson>=2.11 jansson "Jansson" libjansson-dev "node graphs can be written, but not read")
pkg_check_modules(ASSIMP IMPORTED_TARGET GLOBAL assimp>=5.2)
if(ASSIMP_FOUND AND JANSSON_FOUND)
    file(GLOB_RECURSE scene_sources CONFIGURE_DEPENDS import/scenes/*.c)
    list(APPEND sources ${scene_sources})
    list(FILTER sources EXCLUDE REGEX "/no_scenes.c$")
    target_link_libraries(mote-compiler PRIVATE PkgConfig::ASSIMP Threads::Threads)
else()
    mote_report_missing("Assimp or Jansson" "libassimp-dev, libjansson-dev" "effects cannot read glTF or FBX files")
endif()
foreach(prefix WEBP_DECODER OPENEXR JANSSON)
    if(${prefix}_FOUND)
        target_link_libraries(mote-compiler PRIVATE PkgConfig::${prefix})
    endif()
endforeach()

# stb_image is compiled in, so only its header is needed. Its signed arithmetic can overflow on a damaged file.
target_include_directories(mote-compiler SYSTEM PRIVATE ${STB_INCLUDE_DIRS})
set_source_files_properties(import/images/stb.c PROPERTIES COMPILE_OPTIONS "-fwrapv;-Wno-unused-function")

file(GLOB modules CONFIGURE_DEPENDS modules/*.mote)
add_custom_command(OUTPUT stock.c DEPENDS modules/embed.cmake ${modules} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=stock.c -P ${CMAKE_CURRENT_SOURCE_DIR}/modules/embed.cmake)
target_sources(mote-compiler PRIVATE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/stock.c)
