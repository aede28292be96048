# Built only with -DDAPPLE_OPTIX_DIR=FOLDER, where FOLDER/include has optix.h, and a CUDA toolkit.
find_package(CUDAToolkit REQUIRED)

# OptiX takes relocatable PTX, which bin2c turns into the array `programs_ptx`.
set(ptx ${CMAKE_CURRENT_BINARY_DIR}/programs.ptx)
add_custom_command(OUTPUT ${ptx}.c
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --ptx --relocatable-device-code=true --gpu-architecture=compute_75
        -I${DAPPLE_OPTIX_DIR}/include -o ${ptx} ${CMAKE_CURRENT_SOURCE_DIR}/programs.cu
    COMMAND ${CUDAToolkit_BIN_DIR}/bin2c --const --padd 0 --name programs_ptx ${ptx} > ${ptx}.c
    DEPENDS programs.cu launch.h VERBATIM)

add_executable(example-optix main.c checks.c micromaps.c tracer.c ${ptx}.c)
target_include_directories(example-optix SYSTEM PRIVATE ${DAPPLE_OPTIX_DIR}/include)
target_link_libraries(example-optix PRIVATE dapple::scene CUDA::cudart_static $<$<BOOL:${UNIX}>:m>)
