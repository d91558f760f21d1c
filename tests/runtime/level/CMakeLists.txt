# The tests of joints, poses and colliders.
mote_add_folder_tests(level_ mote-assets-kit)
