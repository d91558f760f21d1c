# docs/graph.schema.json is generated. The target `reference-docs` writes it, and the test fails if it is out of date.
add_executable(write_schema write_schema.c)
mote_configure_target(write_schema)
target_link_libraries(write_schema PRIVATE mote-compiler-internals mote-internals)

set(files ${CMAKE_CURRENT_SOURCE_DIR}/graph.schema.in ${PROJECT_SOURCE_DIR}/docs/graph.schema.json)
add_test(NAME schema_is_up_to_date COMMAND write_schema check ${files})
