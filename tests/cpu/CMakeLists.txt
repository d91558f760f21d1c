# The tests of the SIMD interpreter, on every instruction set that the machine has.
add_library(mote-cpu-rig STATIC rig.c rig_run.c)
mote_configure_target(mote-cpu-rig)
target_link_libraries(mote-cpu-rig PUBLIC mote-test-support)

foreach(name holes kernels planner programs roster stencils threads turns)
    mote_add_test(cpu_${name}_test ${name}_test.c mote-cpu-rig)
endforeach()
