mote_add_folder(mote)

# With a sanitizer, a copy of its checks in each of over a thousand handlers takes minutes to compile.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "-fsanitize=")
    set(optimization -O1 -DMOTE_SANITIZED)
else()
    set(optimization $<$<NOT:$<CONFIG:Debug>>:-O2>)
endif()

# Only these files may use more than the oldest processor has. Their loops are vectors already.
function(mote_compile_kernels isa)
    set_source_files_properties(isa_${isa}.c TARGET_DIRECTORY mote PROPERTIES COMPILE_OPTIONS
        "-fno-tree-vectorize;${optimization};${ARGN}")
endfunction()

mote_compile_kernels(scalar)
mote_compile_kernels(neon)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    mote_compile_kernels(sse2)
    mote_compile_kernels(avx2 -mavx2 -mpopcnt)
    mote_compile_kernels(avx512 -mavx512f -mavx512dq -mpopcnt)
endif()
