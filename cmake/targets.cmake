# What all of Mote's own targets share.

function(mote_configure_target target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    # xxHash is compiled in, so a host has no library to find, and each file hashes with its own instruction set.
    target_include_directories(${target} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
    target_compile_definitions(${target} PRIVATE XXH_INLINE_ALL)
    # These come after a host's own flags. Contraction would fuse a multiply and an add, and change the bits.
    target_compile_options(${target} PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
        $<$<BOOL:${MOTE_WERROR}>:-Werror>)
    # GCC for Windows spills AVX registers with aligned moves, to a stack that it has not aligned for them. And MinGW's
    # isfinite and isnan narrow a double in a branch that is never taken.
    if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
        target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move -Wno-float-conversion)
    endif()
endfunction()

# mote_add_folder(TARGET [SUBFOLDER...]): adds the sources of the current folder, and of the subfolders named.
function(mote_add_folder target)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB sources CONFIGURE_DEPENDS *.c ${patterns})
    target_sources(${target} PRIVATE ${sources})
endfunction()

# Makes the headers in the current folder's include/ public, and has them installed with the library.
function(mote_add_headers library)
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    set_property(TARGET ${library} APPEND PROPERTY MOTE_HEADER_FOLDERS ${CMAKE_CURRENT_SOURCE_DIR}/include/)
endfunction()

# Makes the files, one after another, into the string `name`, which `header` declares.
function(mote_embed_text target header name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DHEADER=${header} -DNAME=${name} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${script}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} DEPENDS ${script} ${ARGN} VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()

# The same for one binary file, whose size is NAME_size.
function(mote_embed_bytes target header name file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    file(CONFIGURE OUTPUT ${name}.c @ONLY CONTENT
        "#include \"@header@\"\nconst unsigned char @name@[] = {@bytes@};\nconst size_t @name@_size = sizeof @name@;\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()

# Says what is lost for want of an optional dependency.
function(mote_report_missing dependency debian_package loss)
    if(MOTE_REQUIRE_ALL)
        message(FATAL_ERROR "MOTE_REQUIRE_ALL is on, and ${dependency} is missing (Debian: ${debian_package})")
    endif()
    message(STATUS "Mote: without ${dependency} (Debian: ${debian_package}), ${loss}")
endfunction()

# Gives a library the name that hosts link, mote::NAME, and hides all but its public symbols.
#
# The optional libraries and the tests call more than those. They link NAME-internals, which in a shared build adds a
# private copy of the objects that they need. Mote has no globals, so two copies cannot disagree.
function(mote_finish_library library)
    string(REPLACE "mote-" "" name ${library})
    add_library(mote::${name} ALIAS ${library})
    set_target_properties(${library} PROPERTIES EXPORT_NAME ${name} C_VISIBILITY_PRESET hidden
        POSITION_INDEPENDENT_CODE ON
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    if(NOT BUILD_SHARED_LIBS)
        add_library(${library}-internals ALIAS ${library})
        return()
    endif()

    add_library(${library}-internals STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${library}>)
    set_target_properties(${library}-internals PROPERTIES LINKER_LANGUAGE C)
    if(NOT library STREQUAL "mote")
        target_link_libraries(${library} PRIVATE mote-internals)
        target_link_options(${library} PRIVATE $<$<NOT:$<PLATFORM_ID:Darwin,Windows>>:LINKER:--exclude-libs,ALL>)
    endif()
    get_target_property(dependencies ${library} LINK_LIBRARIES)
    target_link_libraries(${library}-internals INTERFACE ${dependencies})
    target_include_directories(${library}-internals INTERFACE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
    add_dependencies(${library}-internals ${library})
endfunction()
