# The tests of the OpenCL library. Unless MOTE_TEST_OPENCL is off, a missing device or a missing Oclgrind fails them.
function(mote_add_opencl_test name)
    mote_add_test(opencl_${name}_test "${name}_test.c;${ARGN}" mote-test-support)
endfunction()

mote_add_opencl_test(translator)

if(MOTE_TEST_OPENCL)
    find_package(OpenCL REQUIRED)
    include_directories(SYSTEM ${OpenCL_INCLUDE_DIRS})
    mote_add_opencl_test(operations operations.c)
    mote_add_opencl_test(scenes scenes.c)

    mote_add_opencl_test(oclgrind operations.c scenes.c)
    find_library(MOTE_OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
    target_compile_definitions(opencl_oclgrind_test PRIVATE OCLGRIND_DRIVER="${MOTE_OCLGRIND_DRIVER}")

    foreach(name devices cache failures exactness placement waits)
        mote_add_opencl_test(${name} scenes.c driver.c)
        target_link_libraries(opencl_${name}_test PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
        # driver.c reaches the loader only by dlsym, which a linker cannot see.
        target_link_options(opencl_${name}_test PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
    endforeach()
    target_link_libraries(opencl_exactness_test PRIVATE mote-report)
endif()
