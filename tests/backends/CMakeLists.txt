mote_add_folder_tests("" mote-test-support)
add_subdirectory(cpu)
add_subdirectory(opencl)
