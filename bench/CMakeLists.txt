# mote-bench prints the table of docs/performance.md.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(mote-bench ${sources})
mote_configure_target(mote-bench)
target_compile_definitions(mote-bench PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    BENCH_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}, $<CONFIG>")
target_link_libraries(mote-bench PRIVATE mote-frame-scene mote-compiler mote m)

# scripts/compare-speed builds these three by frame/CMakeLists.txt instead.
add_library(mote-frame-scene STATIC frame/scene.c)
mote_configure_target(mote-frame-scene)
target_compile_definitions(mote-frame-scene PRIVATE FRAME_SCENES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/scenes")
target_link_libraries(mote-frame-scene PUBLIC mote-compiler mote)
add_executable(mote-frame frame/main.c)
mote_configure_target(mote-frame)
target_link_libraries(mote-frame PRIVATE mote-frame-scene)
add_executable(mote-gallery frame/gallery.c)
mote_configure_target(mote-gallery)
target_link_libraries(mote-gallery PRIVATE mote-compiler mote)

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
