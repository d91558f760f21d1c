// The limits of the language and of the file format. They count work, never time.
#ifndef MOTE_VM_LIMITS_H
#define MOTE_VM_LIMITS_H

enum {
    MOTE_MAX_NESTING = 256,          // Of brackets, blocks, calls or imports in source.
    MOTE_MAX_DEPTH = 1024,           // Of `if` and `loop` in a program, where calls are inlined.
    MOTE_MAX_INSTRUCTIONS = 1 << 20, // In one stage.
    MOTE_MAX_LOCALS = 1 << 22,       // In one program; also uniforms.
    MOTE_MAX_ROWS = 1 << 26,         // A capacity, or the cells of a grid or asset.
    MOTE_MAX_LOOP_PASSES = 1 << 20,  // Of one element in one run of a stage, all loops together. One more faults.
    MOTE_MAX_ITERATIONS = 1 << 16,   // Of one stage in one step, `repeat` multiplied in.
    MOTE_MAX_SLOTS = 1 << 16,        // In one layout.
    MOTE_MAX_DECLARATIONS = 1 << 12, // Tables, curves or stages in one effect, and event sites in one stage.
    MOTE_MAX_NAME = 4096,            // Bytes.
};

#endif
