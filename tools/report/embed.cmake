# cmake -DOUTPUT=FILE -DINPUTS=A;B -P embed.cmake: the inputs end to end, and a 0, as an array's initializer.
set(initializer "")
foreach(input IN LISTS INPUTS)
    file(READ ${input} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    string(APPEND initializer "${bytes}\n")
endforeach()
file(WRITE ${OUTPUT} "${initializer}0\n")
