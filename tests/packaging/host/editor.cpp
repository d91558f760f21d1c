// A host of the optional libraries, in C++: it compiles the effect that its argument names, and prints its OpenCL C.
#include <cstdio>

#include <mote/compiler.h>
#include <mote/mote.h>
#include <mote/opencl.h>

int main(int argc, char **argv) {
    MoteCompileDesc desc = {};
    desc.path = argv[argc - 1];
    MoteError error = {};
    MoteBytes mtfx = {};
    MoteBytes source = {};
    uint32_t device_count = 0;
    MoteEffect *effect =
        mote_compile(&desc, &mtfx, &error) ? mote_effect_load(mtfx.data, mtfx.size, nullptr, &error) : nullptr;
    if (!effect || !mote_opencl_translate(effect, nullptr, &source, &error) ||
        !mote_opencl_list_devices(nullptr, nullptr, 0, &device_count, &error)) {
        std::fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    std::fputs(source.data, stdout);
    mote_bytes_release(&source);
    mote_bytes_release(&mtfx);
    mote_effect_destroy(effect);
}
