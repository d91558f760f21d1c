# There is a folder for each layer, and each *_test.c is a test program. What they share is in support/.

cmake_dependent_option(MOTE_TEST_OPENCL "Run the tests' effects on an OpenCL device too" ON
    "OpenCL_INCLUDE_DIR;OpenCL_LIBRARY" OFF)
if(NOT MOTE_TEST_OPENCL)
    message(STATUS "The tests run no effects on OpenCL")
endif()

if(NOT JANSSON_FOUND)
    message(STATUS "The tests read no node graphs")
endif()

add_subdirectory(compatibility)

pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND)
    mote_report_missing("Check" check "the only tests are those of compatibility")
    return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(mote-test-support STATIC ${support_sources})
mote_configure_target(mote-test-support)
target_compile_definitions(mote-test-support PUBLIC MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    MOTE_TEST_GRAPHS=$<BOOL:${JANSSON_FOUND}>
    MOTE_TEST_OPENCL=$<BOOL:${MOTE_TEST_OPENCL}> MOTE_KERNEL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/kernels")
target_link_libraries(mote-test-support PUBLIC mote-compiler-internals mote-opencl-internals
    mote-internals PkgConfig::CHECK m)

# These programs are the slowest under a sanitizer, so only .ci/run --full runs them there.
set(heavy_tests command_devices_test limits_test opencl_oclgrind_test player_soak_test stock_motion_test
    view_drawing_test view_gallery_test)

# Check runs each test in a process of its own, and each process takes a second to start PoCL. The tests of these
# programs change nothing in their process, so they share one.
set(sharing_tests "^(births|cpu_kernels|examples|neighbors|random_.*|raycast_.*|stock_.*|player_(id_wrap|reload|values|work)|streams_.*|opencl_scenes)_test$")

# mote_add_test(NAME SOURCES LIBRARY...): a program that is one test.
function(mote_add_test name sources)
    add_executable(${name} ${sources})
    mote_configure_target(${name})
    target_link_libraries(${name} PRIVATE ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
    if(name IN_LIST heavy_tests)
        set_tests_properties(${name} PROPERTIES LABELS heavy COST 1) # A cost starts it before the others.
    endif()
    if(name MATCHES ${sharing_tests})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT CK_FORK=no TIMEOUT 1200)
    endif()
endfunction()

# mote_add_folder_tests(PREFIX LIBRARY...): a test for each *_test.c in the current folder.
function(mote_add_folder_tests prefix)
    file(GLOB sources CONFIGURE_DEPENDS *_test.c)
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        mote_add_test(${prefix}${name} ${source} ${ARGN})
    endforeach()
endfunction()

add_test(NAME layering COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layering.sh)
foreach(folder opcodes cli backends runtime compiler effects docs arena fuzz packaging)
    add_subdirectory(${folder})
endforeach()
