# The tests of shared assets.
add_library(mote-assets-kit STATIC kit.c)
mote_configure_target(mote-assets-kit)
target_link_libraries(mote-assets-kit PUBLIC mote-player-kit)

mote_add_folder_tests(assets_ mote-assets-kit)
