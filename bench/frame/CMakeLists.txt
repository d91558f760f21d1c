# A project of its own, which scripts/compare-speed builds against the Mote in MOTE_DIR, of any commit since 0.1.
cmake_minimum_required(VERSION 3.21)
project(mote-frame C)

add_subdirectory("${MOTE_DIR}" mote EXCLUDE_FROM_ALL)
add_executable(mote-frame main.c scene.c)
target_compile_definitions(mote-frame PRIVATE FRAME_SCENES_DIR="${PROJECT_SOURCE_DIR}/../scenes")
target_include_directories(mote-frame PRIVATE ../..)
target_link_libraries(mote-frame PRIVATE mote::compiler mote::mote)
add_executable(mote-gallery gallery.c)
target_link_libraries(mote-gallery PRIVATE mote::compiler mote::mote)
