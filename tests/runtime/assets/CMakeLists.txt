# The tests of shared assets.
add_library(mote-assets-kit STATIC kit.c)
mote_configure_target(mote-assets-kit)
target_link_libraries(mote-assets-kit PUBLIC mote-player-kit)

set(names bindings creation memory snapshots)
if(MOTE_TEST_OPENCL)
    list(APPEND names device)
endif()
foreach(name ${names})
    mote_add_test(assets_${name}_test ${name}_test.c mote-assets-kit)
endforeach()
