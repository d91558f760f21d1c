# The tests of examples/arena, which play and draw it with no display.
if(TARGET arena-game AND TARGET mote-test-gl)
    mote_add_test(arena_test arena_test.c arena-game mote-test-gl)
    set_property(TEST arena_test APPEND PROPERTY LABELS opengl)
endif()
