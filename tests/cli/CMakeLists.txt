add_subdirectory(commands)
get_target_property(draws mote-command MOTE_DRAWS)
if(draws)
    add_subdirectory(view)
endif()

# This test gives a part of the command a back end of its own, so it is built from the command's sources.
set(sources simulation/animation_flags.c simulation/asset_flags.c simulation/difference.c simulation/effect_file.c
    simulation/simulation.c simulation/unread_run.c
    support/arguments.c support/files.c support/isolation.c support/memory.c support/name_matcher.c
    support/numbers.c support/print.c support/progress.c support/quota.c support/report.c support/string_list.c)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/cli/)
mote_add_test(command_unread_run_test "unread_run_test.c;${sources}" mote-test-support)
target_compile_definitions(command_unread_run_test PRIVATE _XOPEN_SOURCE=700)
