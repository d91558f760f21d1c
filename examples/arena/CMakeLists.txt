# The arena: a small game on SDL2 and mote-gl. It finds its effects and shaders in the folder that it is built in.
get_target_property(can_draw mote-command MOTE_DRAWS)
if(NOT can_draw)
    message(STATUS "Mote: without the libraries of mote play, there is no arena")
    return()
endif()

add_library(arena-game STATIC game.c hero.c history.c level.c mesh.c renderer.c support.c)
mote_configure_target(arena-game)
target_compile_definitions(arena-game PRIVATE ARENA_DATA="${CMAKE_CURRENT_BINARY_DIR}/")
target_link_libraries(arena-game PUBLIC mote::gl PkgConfig::SDL2 PkgConfig::EPOXY m)
mote_compile_effects(arena-game EFFECTS
    effects/fire.mote effects/impact.mote effects/lantern.mote effects/rain.mote effects/wisp.mote)
configure_file(shaders/scene.vert scene.vert COPYONLY)
configure_file(shaders/scene.frag scene.frag COPYONLY)

add_executable(arena main.c)
mote_configure_target(arena)
set_target_properties(arena PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(arena PRIVATE arena-game PkgConfig::WEBP)
