dapple_test_library(test_card SOURCES card.c LIBRARIES test_command)

foreach(name IN ITEMS usage bake verify export safety depfile)
    dapple_test(cli_${name} SOURCES ${name}_test.c LIBRARIES test_card)
endforeach()
dapple_test(cli_corpus SOURCES corpus_test.c LIBRARIES test_command)
add_test(NAME cli_corpus_models COMMAND test_cli_corpus models)
dapple_label_test(cli_corpus_models slow)
