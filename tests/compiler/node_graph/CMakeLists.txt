# The tests of node graphs. The effects of effects_test and random_effects_test go through their graphs there.
add_library(mote-graph-kit STATIC kit.c)
mote_configure_target(mote-graph-kit)
target_link_libraries(mote-graph-kit PUBLIC mote-test-support)

foreach(name meaning errors limits rewiring writing)
    mote_add_test(graph_${name}_test ${name}_test.c mote-graph-kit mote-player-kit)
endforeach()

if(TARGET mote-test-shell)
    mote_add_test(graph_command_test command_test.c mote-test-shell)
endif()
