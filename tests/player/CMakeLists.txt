# The tests of the player's C API.
add_library(mote-player-kit STATIC kit.c ledger.c)
mote_configure_target(mote-player-kit)
target_link_libraries(mote-player-kit PUBLIC mote-test-support Threads::Threads)

file(GLOB player_tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${player_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(player_${name} ${source})
    mote_configure_target(player_${name})
    target_link_libraries(player_${name} PRIVATE mote-player-kit)
    add_test(NAME player_${name} COMMAND player_${name})
endforeach()
