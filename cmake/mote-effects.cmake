# mote_compile_effects(<target> [OUTPUT_DIRECTORY <folder>] [TEXTURES baked|embedded|external] [TEXTURE_ROOT <root>]
#                      EFFECTS <file>...)
#
# Compiles each effect to <folder>/<its name>.mtfx before <target> is built, and again when the effect changes, or a
# file that it imports or bakes in. The folder is relative to the current binary folder, which is the default. If there
# is no such target, one is made that is part of `all`.
#
# TEXTURES and TEXTURE_ROOT are the flags of `mote build`. The paths of external textures are relative to <folder>, or
# to <root>, which is itself relative to the current source folder.
#
# When cross-compiling, set MOTE_EXECUTABLE to a `mote` that runs on the building machine.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(mote_compile_effects target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIRECTORY;TEXTURES;TEXTURE_ROOT" EFFECTS)
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_EFFECTS)
        message(FATAL_ERROR "Expected mote_compile_effects(<target> [OUTPUT_DIRECTORY <folder>] "
                            "[TEXTURES baked|embedded|external] [TEXTURE_ROOT <root>] EFFECTS <file>...)")
    endif()
    set(flags "")
    if(DEFINED arg_TEXTURES)
        string(TOLOWER "${arg_TEXTURES}" storage)
        if(NOT storage MATCHES "^(baked|embedded|external)$")
            message(FATAL_ERROR "TEXTURES takes baked, embedded or external, not '${arg_TEXTURES}'")
        endif()
        list(APPEND flags --textures ${storage})
    endif()
    if(DEFINED arg_TEXTURE_ROOT)
        get_filename_component(root "${arg_TEXTURE_ROOT}" ABSOLUTE)
        list(APPEND flags --texture-root ${root})
    endif()
    set(command mote::command)
    if(MOTE_EXECUTABLE)
        set(command ${MOTE_EXECUTABLE})
    endif()
    get_filename_component(folder "${arg_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR ${CMAKE_CURRENT_BINARY_DIR})
    set(depfiles ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}-effects)

    set(outputs "")
    foreach(effect ${arg_EFFECTS})
        get_filename_component(effect ${effect} ABSOLUTE)
        get_filename_component(name ${effect} NAME_WLE)
        set(output ${folder}/${name}.mtfx)
        if(output IN_LIST outputs)
            message(FATAL_ERROR "Two effects would both be compiled to ${output}")
        endif()
        add_custom_command(OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -E make_directory ${folder} ${depfiles}
            COMMAND ${command} build ${effect} -o ${output} --depfile ${depfiles}/${name}.d ${flags}
            DEPENDS ${effect} ${command} DEPFILE ${depfiles}/${name}.d
            COMMENT "Compiling effect ${name}" VERBATIM)
        list(APPEND outputs ${output})
    endforeach()

    if(NOT TARGET ${target})
        add_custom_target(${target} ALL)
    endif()
    target_sources(${target} PRIVATE ${outputs})
endfunction()

cmake_policy(POP)
