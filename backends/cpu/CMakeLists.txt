# The SIMD interpreter and its code generator.
option(MOTE_FUSION "Compile all arithmetic superinstructions. OFF builds faster and runs slower" ON)
option(MOTE_NATIVE "Generate machine code for hot programs, where the processor has an encoder" ON)

mote_add_folder(mote ir generator interpreter kernels native schedule)
set_property(SOURCE generator/target_platform.c native/pages_platform.c TARGET_DIRECTORY mote APPEND PROPERTY
    COMPILE_DEFINITIONS MOTE_NATIVE=$<BOOL:${MOTE_NATIVE}>)

# With a sanitizer, a copy of its checks in each of over a thousand handlers takes minutes to compile.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" MATCHES "-fsanitize=")
    set(optimization -O1 -DMOTE_SANITIZED)
else()
    set(optimization $<$<NOT:$<CONFIG:Debug>>:-O2>)
endif()

# Only the kernels may use instructions that the oldest processor lacks. Their loops are already vectorised by hand.
macro(mote_add_kernels isa)
    if("${isa}" STREQUAL "scalar" OR "${isa}" IN_LIST MOTE_ISAS)
        target_sources(mote PRIVATE kernels/isa/${isa}.c)
        set_source_files_properties(kernels/isa/${isa}.c TARGET_DIRECTORY mote PROPERTIES
            COMPILE_OPTIONS "-fno-tree-vectorize;${optimization};${ARGN}"
            COMPILE_DEFINITIONS MOTE_FUSION=$<BOOL:${MOTE_FUSION}>)
        string(TOUPPER ${isa} constant)
        string(APPEND built_isas "ISA(${constant},${isa})")
    endif()
endmacro()

# The compiler knows its target better than CMAKE_SYSTEM_PROCESSOR does, for example under -m32.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" MOTE_TARGET_IS_X86_64)
check_symbol_exists(__aarch64__ "" MOTE_TARGET_IS_AARCH64)

# The order is from the slowest to the fastest.
set(built_isas "")
mote_add_kernels(scalar)
if(MOTE_TARGET_IS_X86_64)
    mote_add_kernels(sse2)
    mote_add_kernels(avx2 -mavx2 -mpopcnt)
    mote_add_kernels(avx512 -mavx512f -mavx512dq -mpopcnt)
elseif(MOTE_TARGET_IS_AARCH64)
    mote_add_kernels(neon)
endif()
set_property(SOURCE kernels/isa_platform.c TARGET_DIRECTORY mote APPEND PROPERTY COMPILE_DEFINITIONS
    "MOTE_BUILT_ISAS=${built_isas}")
