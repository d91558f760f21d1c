# mote-opencl: the translator, and the back end if OpenCL's headers are there.
add_library(mote-opencl device_kind.c)
mote_configure_target(mote-opencl)
mote_add_headers(mote-opencl)
target_link_libraries(mote-opencl PUBLIC mote PRIVATE m)

function(mote_embed_kernels name)
    mote_embed_text(mote-opencl backends/opencl/translator/library.h ${name} ${ARGN})
endfunction()

# In the order of opcodes/operators.h, since each file builds on those before it.
set(operators lanes_scalar.h arithmetic.h exponential.h noise.h trigonometry.h births.h lookup.h)
list(TRANSFORM operators PREPEND ${PROJECT_SOURCE_DIR}/opcodes/)
mote_embed_kernels(mote_opencl_library_text kernels/dialect.cl ${operators} kernels/layout.h kernels/stage.cl)
file(GLOB translator_sources CONFIGURE_DEPENDS translator/*.c)
target_sources(mote-opencl PRIVATE ${translator_sources})

# The kernel cache is written for POSIX.
if(UNIX)
    find_package(OpenCL)
endif()
if(OpenCL_FOUND)
    set(packing job.h lanes.h record.h)
    list(TRANSFORM packing PREPEND ${PROJECT_SOURCE_DIR}/backends/packing/)
    mote_embed_kernels(mote_opencl_services_text kernels/prefetch_platform.cl kernels/strips.cl
        kernels/columns.cl kernels/filter.cl kernels/neighbors.cl kernels/self_test.cl)
    mote_embed_kernels(mote_opencl_packing_text kernels/strips.cl ${packing} kernels/packing.cl)
    file(GLOB device_sources CONFIGURE_DEPENDS device/*.c)
    target_sources(mote-opencl PRIVATE ${device_sources})
    target_link_libraries(mote-opencl PRIVATE OpenCL::OpenCL)
    if(PROJECT_IS_TOP_LEVEL)
        set_target_properties(OpenCL::OpenCL PROPERTIES IMPORTED_GLOBAL ON) # For mote-opencl-internals.
    endif()
else()
    mote_report_missing("OpenCL's headers" ocl-icd-opencl-dev "mote-opencl can only translate")
    target_sources(mote-opencl PRIVATE no_device.c)
endif()
