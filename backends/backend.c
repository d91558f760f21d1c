// The public functions that every back end has in common.
#include "mote/backend.h"

#include "vm/backend.h"

void mote_backend_destroy(MoteBackend *backend) {
    if (backend) {
        backend->functions->destroy(backend);
    }
}

const char *mote_backend_name(const MoteBackend *backend) { return backend->name; }
uint64_t mote_backend_launch_count(const MoteBackend *backend) { return backend->launches; }
uint64_t mote_backend_read_back_count(const MoteBackend *backend) { return backend->read_backs; }

MoteNativeStatus mote_backend_native_status(const MoteBackend *backend) {
    const MoteBackendExtensions *extensions = &backend->host->functions->extensions;
    return extensions->native_status ? extensions->native_status(backend->host) : (MoteNativeStatus){0};
}
