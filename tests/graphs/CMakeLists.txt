# The tests of node graphs. The effects of effects_test and random_effects_test go through their graphs there.
add_library(mote-graph-kit STATIC kit.c)
mote_configure_target(mote-graph-kit)
target_link_libraries(mote-graph-kit PUBLIC mote-test-support)

foreach(name meaning errors limits rewiring writing)
    add_executable(graph_${name}_test ${name}_test.c)
    mote_configure_target(graph_${name}_test)
    target_link_libraries(graph_${name}_test PRIVATE mote-graph-kit mote-player-kit)
    add_test(NAME graph_${name}_test COMMAND graph_${name}_test)
endforeach()

if(TARGET mote-test-shell)
    add_executable(graph_command_test command_test.c)
    mote_configure_target(graph_command_test)
    target_link_libraries(graph_command_test PRIVATE mote-test-shell)
    add_test(NAME graph_command_test COMMAND graph_command_test)
endif()
