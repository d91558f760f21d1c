// PREFETCH loads memory that a work-item will soon read into the cache. It helps on a processor, whose hardware cannot
// predict one loop's reads of many columns. The address may lie outside its buffer. PoCL ignores OpenCL's own
// `prefetch`.
#if defined(POCL_DEVICE_ADDRESS_BITS) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address)
#endif
