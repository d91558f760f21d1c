mote_add_folder_tests("" mote-test-support)
set_tests_properties(effects_test PROPERTIES COST 2) # It is the longest, so it starts first.
