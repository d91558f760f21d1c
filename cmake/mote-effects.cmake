# mote_compile_effects(<target> [OUTPUT_DIRECTORY <folder>] EFFECTS <file>...)
#
# Compiles each effect to <folder>/<its name>.mtfx before <target> is built, and again when the effect changes, or a
# file that it imports or bakes in. The folder is relative to the current binary folder, which is the default. If there
# is no such target, one is made that is part of `all`.
#
# When cross-compiling, set MOTE_EXECUTABLE to a `mote` that runs on the building machine.
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

function(mote_compile_effects target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT_DIRECTORY EFFECTS)
    if(arg_UNPARSED_ARGUMENTS OR NOT arg_EFFECTS)
        message(FATAL_ERROR "Expected mote_compile_effects(<target> [OUTPUT_DIRECTORY <folder>] EFFECTS <file>...)")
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
            COMMAND ${command} build ${effect} -o ${output} --depfile ${depfiles}/${name}.d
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
