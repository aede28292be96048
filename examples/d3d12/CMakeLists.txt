# Built only with -DDAPPLE_D3D12_DIR=FOLDER, where FOLDER/include has the Agility SDK's headers or Microsoft's
# DirectX-Headers. On Linux it takes the latter, and DAPPLE_D3D12_LIBRARY names vkd3d-proton's library.
set(DAPPLE_D3D12_LIBRARY d3d12 CACHE STRING "The Direct3D 12 library, for its example")
set(headers ${DAPPLE_D3D12_DIR}/include)

add_library(example_d3d12 STATIC gpu.c micromaps.c)
target_include_directories(example_d3d12 PUBLIC .)
target_include_directories(example_d3d12 SYSTEM PUBLIC ${headers}/directx ${headers}
    $<$<NOT:$<BOOL:${WIN32}>>:${headers}/wsl/stubs>)
target_link_libraries(example_d3d12 PUBLIC dapple::dapple ${DAPPLE_D3D12_LIBRARY})

add_executable(example-d3d12 main.c)
target_link_libraries(example-d3d12 PRIVATE example_d3d12)
