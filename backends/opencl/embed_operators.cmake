# Writes OUTPUT, a C file that defines mote_cl_operators_text and mote_cl_operator_ends (see translator/library.h).
# ROOT is the root of Mote's source.
file(STRINGS ${ROOT}/opcodes/operators.h headers REGEX "^#include")
list(TRANSFORM headers REPLACE "^#include \"([^\"]*)\".*" "${ROOT}/\\1")
set(kernels ${ROOT}/backends/opencl/kernels)
set(FILES ${kernels}/dialect.cl ${kernels}/corrected.cl ${ROOT}/opcodes/lanes_scalar.h ${headers})
set(HEADER backends/opencl/translator/library.h)
set(NAME mote_cl_operators_text)
include(${ROOT}/cmake/embed.cmake)

# A function is defined before it is used, so it belongs to the first file whose code has its name.
set(begin 0)
foreach(end ${file_ends})
    math(EXPR length "${end} - ${begin}")
    string(SUBSTRING "${text}" ${begin} ${length} code)
    string(REGEX REPLACE "//[^\n]*|/\\*[^*]*\\*+([^/*][^*]*\\*+)*/" " " code "${code}")
    string(REGEX MATCHALL "[A-Za-z0-9_]+" names "${code}")
    list(FILTER names INCLUDE REGEX "^op_")
    foreach(name ${names})
        if(NOT DEFINED end_of_${name})
            set(end_of_${name} ${end})
            file(APPEND ${OUTPUT} "#define END_OF_${name} ${end}\n")
        endif()
    endforeach()
    set(begin ${end})
endforeach()

file(APPEND ${OUTPUT} [[
const uint32_t mote_cl_operator_ends[MOTE_OP_COUNT] = {
#define MOTE_PURE(number, name, ...) [number] = END_OF_op_##name,
#include "opcodes/ops.def"
};
]])
