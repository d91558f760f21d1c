# The tests of bounds, and of the interpolation that a view's bounds follow.
foreach(name bounds interpolation)
    mote_add_test(${name}_test ${name}_test.c mote-streams-kit)
endforeach()
