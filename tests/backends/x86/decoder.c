// Decodes and prints instructions.
#include "tests/backends/x86/decoder.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_SIZE = 1024 };

ZydisDisassembledInstruction decode_at(const unsigned char *code, size_t size, size_t at) {
    ZydisDisassembledInstruction decoded;
    if (!ZYAN_SUCCESS(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, at, code + at, size - at, &decoded))) {
        ck_abort_msg("byte %zu of %zu begins no instruction", at, size);
    }
    return decoded;
}

MoteAssembler begin_code(const MoteTarget *target) {
    static MoteAllocator allocator;
    allocator = mote_allocator_or_default(NULL);
    return (MoteAssembler){.target = target, .allocator = &allocator};
}

// Numbers are printed in decimal, and memory operands without their sizes.
static void print_code(const MoteAssembler *assembler, char text[TEXT_SIZE]) {
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_DISP_BASE, ZYDIS_NUMERIC_BASE_DEC);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_IMM_BASE, ZYDIS_NUMERIC_BASE_DEC);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    size_t length = 0;
    for (size_t at = 0; at < assembler->size;) {
        ZydisDisassembledInstruction decoded = decode_at(assembler->bytes, assembler->size, at);
        char line[128];
        ZydisFormatterFormatInstruction(&formatter, &decoded.info, decoded.operands, decoded.info.operand_count_visible,
                                        line, sizeof line, at, NULL);
        char *size_end = strstr(line, " ptr ");
        if (size_end) {
            *size_end = '\0';
            *strrchr(line, ' ') = '\0';
        }
        length += (size_t)snprintf(text + length, TEXT_SIZE - length, "%s%s%s", at > 0 ? "; " : "", line,
                                   size_end ? size_end + strlen(" ptr") : "");
        at += decoded.info.length;
    }
}

void expect_code(MoteAssembler *assembler, const char *format, ...) {
    char expected[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(expected, sizeof expected, format, arguments);
    va_end(arguments);
    char text[TEXT_SIZE] = "";
    print_code(assembler, text);
    if (strcmp(text, expected) != 0) { // An assertion that holds is slow, since Check records it.
        ck_abort_msg("the code is\n%s\nand should be\n%s", text, expected);
    }
    mote_release(assembler->allocator, assembler->bytes);
    *assembler = begin_code(assembler->target);
}
