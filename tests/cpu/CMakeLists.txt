# The tests of the SIMD interpreter, on every instruction set that the machine has.
add_library(mote-cpu-rig STATIC rig.c rig_run.c)
mote_configure_target(mote-cpu-rig)
target_link_libraries(mote-cpu-rig PUBLIC mote-test-support)

foreach(name holes kernels planner programs roster stencils threads turns)
    add_executable(cpu_${name}_test ${name}_test.c)
    mote_configure_target(cpu_${name}_test)
    target_link_libraries(cpu_${name}_test PRIVATE mote-cpu-rig)
    add_test(NAME cpu_${name}_test COMMAND cpu_${name}_test)
endforeach()
