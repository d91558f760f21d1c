# Each folder holds what one release made, and must give the same hashes for ever. These tests need only the libraries,
# so they also run where Mote is cross-built. The target `compatibility` builds them.
add_executable(compatibility_replay replay.c)
mote_configure_target(compatibility_replay)
target_compile_definitions(compatibility_replay PRIVATE MOTE_KERNEL_CACHE="${PROJECT_BINARY_DIR}/tests/kernels")
target_link_libraries(compatibility_replay PRIVATE mote-compiler mote-opencl mote)
add_custom_target(compatibility DEPENDS compatibility_replay)

file(GLOB hosts CONFIGURE_DEPENDS */host.c)
foreach(source ${hosts})
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(release ${folder} NAME)
    string(MAKE_C_IDENTIFIER compatibility_host_${release} host)
    add_executable(${host} ${source})
    mote_configure_target(${host})
    target_link_libraries(${host} PRIVATE mote-compiler mote-opencl mote)
    add_dependencies(compatibility ${host})

    add_test(NAME compatibility.${release}.host COMMAND ${host} WORKING_DIRECTORY ${folder})
    add_test(NAME compatibility.${release}.files WORKING_DIRECTORY ${folder}
        COMMAND compatibility_replay $<IF:$<BOOL:${JANSSON_FOUND}>,--,--no-graphs>)
    if(MOTE_TEST_OPENCL)
        add_test(NAME compatibility.${release}.opencl COMMAND compatibility_replay --opencl WORKING_DIRECTORY ${folder})
    endif()
endforeach()
