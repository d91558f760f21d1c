# The tests of the player's C API.
add_library(mote-player-kit STATIC kit.c ledger.c)
mote_configure_target(mote-player-kit)
target_link_libraries(mote-player-kit PUBLIC mote-test-support Threads::Threads)

mote_add_folder_tests(player_ mote-player-kit)
target_link_options(player_native_test PRIVATE -Wl,--wrap=mprotect)
