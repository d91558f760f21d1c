# mote-bench prints the table of docs/performance.md.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mote-bench ${sources})
mote_configure_target(mote-bench)
target_compile_definitions(mote-bench PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, $<CONFIG>")
target_link_libraries(mote-bench PRIVATE mote-compiler mote m)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    file(GLOB hand_sources CONFIGURE_DEPENDS hand/*.c)
    target_sources(mote-bench PRIVATE ${hand_sources})
    set_source_files_properties(${hand_sources} PROPERTIES COMPILE_OPTIONS "-mavx2;-mpopcnt")
    target_compile_definitions(mote-bench PRIVATE BENCH_HAS_HAND)
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
    target_sources(mote-bench PRIVATE opencl/hand.c opencl/rows.c)
    target_link_libraries(mote-bench PRIVATE mote-opencl OpenCL::OpenCL)
    target_compile_definitions(mote-bench PRIVATE BENCH_HAS_OPENCL)
endif()
