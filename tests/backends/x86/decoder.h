// Reads machine code with Zydis, which shares nothing with Mote's encoder.
#ifndef MOTE_TESTS_BACKENDS_X86_DECODER_H
#define MOTE_TESTS_BACKENDS_X86_DECODER_H

#include <Zydis/Zydis.h>

#include "backends/cpu/generator/x86_encoding.h"
#include "tests/support/suite.h"

// Decodes the instruction at position `at` of the code, which is also its address. Fails the test if there is none.
ZydisDisassembledInstruction decode_at(const unsigned char *code, size_t size, size_t at);

// Returns an assembler with no code. `target` may be NULL.
MoteAssembler begin_code(const MoteTarget *target);
// Fails the test unless the code is these instructions, in Intel's syntax with "; " between them. Releases the code.
__attribute__((format(printf, 2, 3))) void expect_code(MoteAssembler *assembler, const char *format, ...);

#endif
