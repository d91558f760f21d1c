# The tests of render streams.
add_library(mote-streams-kit STATIC kit.c scene.c)
mote_configure_target(mote-streams-kit)
target_link_libraries(mote-streams-kit PUBLIC mote-player-kit)

set(names layouts geometry owner ribbons order pieces agreement host visible caches view_order view_space view_host
    volumes)
if(MOTE_TEST_OPENCL)
    list(APPEND names device)
endif()
foreach(name ${names})
    mote_add_test(streams_${name}_test ${name}_test.c mote-streams-kit)
endforeach()

if(MOTE_TEST_OPENCL)
    find_package(OpenCL REQUIRED)
    target_link_libraries(streams_device_test PRIVATE OpenCL::OpenCL)
    foreach(name exactness oclgrind placement waits)
        target_link_libraries(opencl_${name}_test PRIVATE mote-streams-kit)
    endforeach()
endif()
