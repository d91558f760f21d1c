mote_add_folder(mote)

# With a sanitizer, a copy of its checks in each of over a thousand handlers takes minutes to compile.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "-fsanitize=")
    set(optimization -O1 -DMOTE_SANITIZED)
else()
    set(optimization $<$<NOT:$<CONFIG:Debug>>:-O2>)
endif()

# Only the kernels may use more than the oldest processor has. Their loops are vectors already.
function(mote_add_kernels isa)
    if(isa STREQUAL "scalar" OR isa IN_LIST MOTE_ISAS)
        string(TOUPPER ${isa} name)
        target_sources(mote PRIVATE isa/${isa}.c)
        set_source_files_properties(isa/${isa}.c TARGET_DIRECTORY mote PROPERTIES COMPILE_OPTIONS
            "-fno-tree-vectorize;${optimization};${ARGN}")
        set_property(SOURCE isa_platform.c TARGET_DIRECTORY mote APPEND PROPERTY COMPILE_DEFINITIONS MOTE_HAS_${name})
    endif()
endfunction()

mote_add_kernels(scalar)
mote_add_kernels(neon)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    mote_add_kernels(sse2)
    mote_add_kernels(avx2 -mavx2 -mpopcnt)
    mote_add_kernels(avx512 -mavx512f -mavx512dq -mpopcnt)
endif()
