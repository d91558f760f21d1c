# Each test is a function of packaging.sh. Those labelled `rebuilds` build the library again, which takes a minute each.
set(rebuilds shared_libraries_export_only_public_symbols subdirectory_builds_only_the_player
    git_url_builds_without_optional_dependencies)
set(tests ${rebuilds} compiler_keeps_stb_to_itself old_xxhash_is_refused)
if(MOTE_INSTALL)
    list(APPEND tests installed_copy_serves_pkg_config_and_cmake player_is_found_where_opencl_is_not
        effects_are_rebuilt_when_an_import_changes installed_headers_stand_alone_in_c_and_cpp)
    if(TARGET mote-gl)
        list(APPEND tests installed_renderer_links)
    endif()
endif()
foreach(test ${tests})
    add_test(NAME packaging.${test} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/packaging.sh ${PROJECT_BINARY_DIR} ${test})
    set_tests_properties(packaging.${test} PROPERTIES LABELS packaging)
    if(test IN_LIST rebuilds)
        set_property(TEST packaging.${test} APPEND PROPERTY LABELS rebuilds)
    endif()
endforeach()
