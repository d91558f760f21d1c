# The mote command, which lands at the top of the build folder.
if(NOT UNIX)
    message(STATUS "Mote: the command needs POSIX, so only the libraries are built")
    return()
endif()
add_executable(mote-command)
add_executable(mote::command ALIAS mote-command)
mote_configure_target(mote-command)
mote_add_folder(mote-command commands simulation support)
target_compile_definitions(mote-command PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(mote-command PRIVATE mote-compiler mote-opencl mote Threads::Threads m)
set_target_properties(mote-command PROPERTIES OUTPUT_NAME mote EXPORT_NAME command
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_subdirectory(view)
