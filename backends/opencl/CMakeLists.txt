# mote-opencl: the translator, and the back end if OpenCL's headers are there.
add_library(mote-opencl device_kind.c)
mote_configure_target(mote-opencl)
mote_add_headers(mote-opencl)
target_link_libraries(mote-opencl PUBLIC mote PRIVATE m)

function(mote_embed_kernels name)
    mote_embed_text(mote-opencl backends/opencl/translator/library.h ${name} ${ARGN})
endfunction()

set(embed_operators ${CMAKE_CURRENT_SOURCE_DIR}/embed_operators.cmake)
file(GLOB operator_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/opcodes/*.h)
add_custom_command(OUTPUT operators_text.c
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=operators_text.c -P ${embed_operators}
    DEPENDS ${embed_operators} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake kernels/dialect.cl kernels/corrected.cl
        ${operator_headers}
    VERBATIM)
mote_embed_kernels(mote_cl_stage_text ${PROJECT_SOURCE_DIR}/opcodes/results.h kernels/layout.h kernels/command.cl
    kernels/ranks_platform.cl kernels/survivors_platform.cl kernels/stage.cl)
mote_embed_kernels(mote_cl_tables_text kernels/tables.cl)
mote_embed_kernels(mote_cl_meter_text kernels/meter.cl)
set(raycast exact_volume.h hierarchy.h crossing.h raycast.h)
list(TRANSFORM raycast PREPEND ${PROJECT_SOURCE_DIR}/opcodes/)
mote_embed_kernels(mote_cl_raycast_text ${raycast} kernels/raycast.cl)
file(GLOB translator_sources CONFIGURE_DEPENDS translator/*.c)
target_sources(mote-opencl PRIVATE ${translator_sources} ${CMAKE_CURRENT_BINARY_DIR}/operators_text.c)

# The kernel cache is written for POSIX.
if(UNIX)
    find_package(OpenCL)
endif()
if(OpenCL_FOUND)
    set(packing job.h order.h vectors.h axes.h owner.h volumes.h lanes.h joints.h ribbons.h record.h)
    list(TRANSFORM packing PREPEND ${PROJECT_SOURCE_DIR}/backends/packing/)
    mote_embed_kernels(mote_cl_utilities_text kernels/group_platform.cl kernels/columns.cl kernels/compaction.cl
        kernels/events.cl kernels/sort.cl kernels/neighbors.cl kernels/self_test.cl)
    mote_embed_kernels(mote_cl_packing_text kernels/group_platform.cl ${packing} kernels/packing.cl)
    mote_embed_bytes(mote-opencl backends/opencl/device/self_test.h mote_cl_self_test_effect device/self_test.mtfx)
    file(GLOB device_sources CONFIGURE_DEPENDS device/*.c)
    target_sources(mote-opencl PRIVATE ${device_sources})
    target_link_libraries(mote-opencl PRIVATE OpenCL::OpenCL Threads::Threads)
    if(PROJECT_IS_TOP_LEVEL)
        set_target_properties(OpenCL::OpenCL PROPERTIES IMPORTED_GLOBAL ON) # For mote-opencl-internals.
    endif()
else()
    mote_report_missing("OpenCL's headers" ocl-icd-opencl-dev "mote-opencl can only translate")
    target_sources(mote-opencl PRIVATE no_device.c)
endif()
