// The library: the OpenCL C that goes in front of a program's kernels. The build embeds it, and its unit is the file.
//
// The library opens with the headers of opcodes/operators.h, in their order. A header may use any header before it, so
// a program gets a prefix of the list, and no dependencies need to be tracked. The helpers of kernels/ follow. Unused
// functions are static and inline, so a driver's compiler only parses them.
#ifndef MOTE_BACKENDS_OPENCL_TRANSLATOR_LIBRARY_H
#define MOTE_BACKENDS_OPENCL_TRANSLATOR_LIBRARY_H

#include "vm/effect.h"
#include "vm/text.h"

// kernels/dialect.cl, kernels/corrected.cl, opcodes/lanes_scalar.h, and the headers of opcodes/operators.h.
extern const unsigned char mote_cl_operators_text[];
// For each pure operator, the offset in mote_cl_operators_text at which the header with its body ends. Otherwise 0.
extern const uint32_t mote_cl_operator_ends[MOTE_OP_COUNT];

extern const unsigned char mote_cl_stage_text[];   // The files of kernels/ that every stage needs.
extern const unsigned char mote_cl_tables_text[];  // kernels/tables.cl.
extern const unsigned char mote_cl_meter_text[];   // kernels/meter.cl.
extern const unsigned char mote_cl_raycast_text[]; // opcodes/raycast.h with what it includes, and kernels/raycast.cl.

// The utility kernels, which are the same for all effects. They make two programs, and are not part of the library.
extern const unsigned char mote_cl_utilities_text[];
extern const unsigned char mote_cl_packing_text[];

// The parts of the library that a program uses.
typedef struct MoteClLibraryNeeds {
    uint32_t operators_end; // The length of the prefix of mote_cl_operators_text.
    bool tables;            // The program searches or scatters into tables, which takes all of the operators' text.
    bool meter;             // The program loops or searches.
    bool raycast;           // The program casts rays, which is a search.
} MoteClLibraryNeeds;

MoteClLibraryNeeds mote_cl_library_needs(const MoteEffect *effect);
void mote_cl_write_library(MoteText *text, MoteClLibraryNeeds needs);

#endif
