mote_add_folder_tests("" mote-test-support)
add_subdirectory(player)
add_subdirectory(streams)
add_subdirectory(assets)
