// What the two halves of the disassembler share: declarations in disassemble.c, programs in disassemble_program.c.
#ifndef MOTE_VM_DISASSEMBLE_H
#define MOTE_VM_DISASSEMBLE_H

#include "vm/effect.h"
#include "vm/text.h"

typedef struct MoteListing {
    MoteText text;
    const MoteEffect *effect;
    const MoteStage *stage;
    const MoteProgram *program;
    uint32_t indent;
    uint32_t origin; // The source line of the last instruction listed, as an index into effect->origins, or MOTE_NONE.
} MoteListing;

// Starts a new line with `text`, at the current indent.
void mote_list_line(MoteListing *listing, const char *text);
// Lists a literal whose components lie `stride` words apart.
void mote_list_value(MoteListing *listing, MoteType type, const uint32_t *words, size_t stride);
// Lists the name by which a program refers to a table.
void mote_list_table(MoteListing *listing, uint32_t index);
void mote_list_operand(MoteListing *listing, MoteOperand operand);
void mote_list_program(MoteListing *listing, const MoteProgram *program);

#endif
