# A bake's figures by material, and the advice that `bake` and `report` give on them. It is not installed.
add_library(dapple_advice STATIC advice.c material_groups.c)
dapple_compile_options(dapple_advice)
target_link_libraries(dapple_advice PUBLIC dapple_scene)
