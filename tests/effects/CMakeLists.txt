mote_add_folder_tests("" mote-test-support)
