mote_add_folder_tests("" mote-test-support)
target_sources(frame_test PRIVATE ${PROJECT_SOURCE_DIR}/examples/embed/frame.c)

# Rewrites the pages that are generated from tables. Other tests fail while one of them is out of date.
add_custom_target(reference-docs DEPENDS mote-command write_schema WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/docs
    COMMAND mote-command operators > operators.md
    COMMAND mote-command modules --markdown > modules.md
    COMMAND write_schema write ${PROJECT_SOURCE_DIR}/tests/compiler/schema/graph.schema.in graph.schema.json)
