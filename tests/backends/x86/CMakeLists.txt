# The tests of the x86-64 encoder, which Zydis decodes for them.
find_library(ZYDIS_LIBRARY Zydis)
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h)
if(NOT ZYDIS_LIBRARY OR NOT ZYDIS_INCLUDE_DIR)
    mote_report_missing("Zydis" libzydis-dev "no test decodes the generated code")
    return()
endif()

add_library(mote-x86-decoder STATIC decoder.c)
mote_configure_target(mote-x86-decoder)
target_include_directories(mote-x86-decoder SYSTEM PUBLIC ${ZYDIS_INCLUDE_DIR})
target_link_libraries(mote-x86-decoder PUBLIC mote-test-support ${ZYDIS_LIBRARY})

mote_add_folder_tests(x86_ mote-x86-decoder)
