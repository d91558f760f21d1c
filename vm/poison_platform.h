// What an arena tells AddressSanitizer, which would otherwise see its chunks but not the allocations in them.
#ifndef MOTE_VM_POISON_PLATFORM_H
#define MOTE_VM_POISON_PLATFORM_H

#include <stddef.h>

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define MOTE_POISONS
#endif
#endif

#if defined(MOTE_POISONS) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>

enum { MOTE_POISONED_GAP = 16 }; // The poisoned bytes after each allocation.

static inline void mote_poison(void *memory, size_t size) { __asan_poison_memory_region(memory, size); }
static inline void mote_unpoison(void *memory, size_t size) { __asan_unpoison_memory_region(memory, size); }
#else
enum { MOTE_POISONED_GAP = 0 };

static inline void mote_poison(void *memory, size_t size) { (void)memory, (void)size; }
static inline void mote_unpoison(void *memory, size_t size) { (void)memory, (void)size; }
#endif

#endif
