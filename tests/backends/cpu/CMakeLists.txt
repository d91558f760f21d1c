# The tests of the SIMD interpreter and its native code, on every instruction set that the machine has.
add_library(mote-cpu-rig STATIC rig.c rig_run.c)
mote_configure_target(mote-cpu-rig)
target_compile_definitions(mote-cpu-rig INTERFACE MOTE_FUSION=$<BOOL:${MOTE_FUSION}>)
target_link_libraries(mote-cpu-rig PUBLIC mote-test-support)

mote_add_folder_tests(cpu_ mote-cpu-rig)
