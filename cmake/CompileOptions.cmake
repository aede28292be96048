# How all of the project's code is compiled, the examples included. Nothing is contracted into a fused
# multiply-add, which rounds once and would make the bytes depend on the processor.
if(MSVC)
    set(DAPPLE_COMPILE_OPTIONS /W3 /fp:precise /utf-8 /D_CRT_SECURE_NO_WARNINGS $<$<BOOL:${DAPPLE_WERROR}>:/WX>)
    if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
        list(APPEND DAPPLE_COMPILE_OPTIONS /clang:-ffp-contract=off /clang:-fno-math-errno)
    endif()
else()
    set(DAPPLE_COMPILE_OPTIONS -ffp-contract=off -fno-math-errno
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wundef -Wformat=2
        $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
        $<$<BOOL:${DAPPLE_WERROR}>:-Werror>)
endif()
if(MINGW)
    # Its isfinite() and isnan() convert every double to a float, in a branch that is not taken.
    list(APPEND DAPPLE_COMPILE_OPTIONS -Wno-float-conversion)
endif()
if(DAPPLE_SANITIZE)
    set(DAPPLE_LINK_OPTIONS -fsanitize=${DAPPLE_SANITIZE})
    list(APPEND DAPPLE_COMPILE_OPTIONS ${DAPPLE_LINK_OPTIONS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
endif()

# Gives a target those options, the language standard and the private headers.
function(dapple_compile_options target)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 17 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
        C_VISIBILITY_PRESET hidden CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
        POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_compile_definitions(${target} PRIVATE ${DAPPLE_HAVE_DEFINITIONS}
        $<IF:$<PLATFORM_ID:Windows>,_USE_MATH_DEFINES,_GNU_SOURCE>)
    target_compile_options(${target} PRIVATE ${DAPPLE_COMPILE_OPTIONS})
    target_link_options(${target} PUBLIC ${DAPPLE_LINK_OPTIONS})
    set_property(GLOBAL APPEND PROPERTY DAPPLE_TARGETS ${target})
endfunction()
