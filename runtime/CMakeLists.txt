mote_add_folder(mote storage world step snapshot reload streams)
mote_add_headers(mote)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    set_source_files_properties(snapshot/loops_avx2.c TARGET_DIRECTORY mote PROPERTIES COMPILE_OPTIONS -mavx2)
    set_source_files_properties(snapshot/loops_avx512.c TARGET_DIRECTORY mote PROPERTIES COMPILE_OPTIONS -mavx512f)
endif()
