// Prepares an effect on either side of a world's back end.
#include "runtime/storage/preparations.h"

static bool prepare_on_device(MotePreparations *preparations, MoteBackend *device, const MoteEffect *effect, bool waits,
                              MoteError *error) {
    if (!preparations->on_device) {
        preparations->on_device = device->functions->begin_preparing(device, effect, error);
    }
    return preparations->is_device_ready ||
           (preparations->on_device && device->functions->go_on_preparing(device, preparations->on_device, waits,
                                                                          &preparations->is_device_ready, error));
}

MotePrepared *mote_preparations_require(MotePreparations *preparations, MoteBackend *backend, const MoteEffect *effect,
                                        MoteError *error) {
    if (mote_is_device(backend)) {
        return prepare_on_device(preparations, backend, effect, true, error) ? preparations->on_device : NULL;
    }
    if (!preparations->on_host) {
        preparations->on_host = backend->functions->prepare(backend, effect, error);
    }
    return preparations->on_host;
}

bool mote_preparations_poll(MotePreparations *preparations, MoteBackend *device, const MoteEffect *effect,
                            bool *is_ready, MoteError *error) {
    bool polled = prepare_on_device(preparations, device, effect, false, error);
    *is_ready &= preparations->is_device_ready;
    return polled;
}

void mote_preparations_release(MotePreparations *preparations, MoteBackend *backend) {
    if (preparations->on_host) {
        backend->host->functions->release_prepared(backend->host, preparations->on_host);
    }
    if (preparations->on_device) {
        backend->functions->release_prepared(backend, preparations->on_device);
    }
    *preparations = (MotePreparations){0};
}
