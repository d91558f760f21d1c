# The fuzz targets. Every build replays their kept inputs; scripts/fuzz builds mote-fuzz, with Clang.
add_library(mote-fuzz-targets STATIC harness.c samples.c sources.c stored.c targets.c)
mote_configure_target(mote-fuzz-targets)
target_compile_definitions(mote-fuzz-targets PRIVATE MOTE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(mote-fuzz-targets PUBLIC mote-compiler-internals mote-opencl-internals mote-internals)

mote_add_test(fuzz_replay_test replay_test.c mote-fuzz-targets mote-test-support)

add_executable(mote-fuzz EXCLUDE_FROM_ALL libfuzzer.c)
mote_configure_target(mote-fuzz)
target_link_libraries(mote-fuzz PRIVATE mote-fuzz-targets)
target_link_options(mote-fuzz PRIVATE -fsanitize=fuzzer)
