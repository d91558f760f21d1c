# The tests of the player's C API.
add_library(mote-player-kit STATIC kit.c ledger.c)
mote_configure_target(mote-player-kit)
target_link_libraries(mote-player-kit PUBLIC mote-test-support Threads::Threads)

file(GLOB player_tests CONFIGURE_DEPENDS *_test.c)
foreach(source ${player_tests})
    get_filename_component(name ${source} NAME_WE)
    mote_add_test(player_${name} ${source} mote-player-kit)
endforeach()
