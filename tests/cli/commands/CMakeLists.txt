# The tests of the mote command, which run it through a shell.
add_library(mote-test-shell STATIC shell.c)
mote_configure_target(mote-test-shell)
target_compile_definitions(mote-test-shell PUBLIC _XOPEN_SOURCE=700
    PRIVATE COMMAND_FOLDER="$<TARGET_FILE_DIR:mote-command>" TESTS_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(mote-test-shell PUBLIC mote-test-support)
add_dependencies(mote-test-shell mote-command)

set(names usage run state files reports assets)
if(MOTE_TEST_OPENCL)
    list(APPEND names devices)
endif()
foreach(name ${names})
    mote_add_test(command_${name}_test ${name}_test.c mote-test-shell)
endforeach()

if(ASSIMP_FOUND AND JANSSON_FOUND)
    mote_add_test(command_animation_test animation_test.c mote-test-shell mote-scene-kit)
endif()

if(TARGET command_devices_test)
    add_library(mote-crashing-driver MODULE crashing_driver.c)
    mote_configure_target(mote-crashing-driver)
    add_dependencies(command_devices_test mote-crashing-driver)
    target_compile_definitions(command_devices_test PRIVATE CRASHING_DRIVER="$<TARGET_FILE:mote-crashing-driver>")
endif()
