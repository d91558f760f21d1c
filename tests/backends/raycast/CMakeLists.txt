add_library(mote-test-meshes STATIC meshes.c)
mote_configure_target(mote-test-meshes)
target_link_libraries(mote-test-meshes PUBLIC mote-test-support)
mote_add_folder_tests(raycast_ mote-test-meshes)
