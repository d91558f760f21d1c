# Writes OUTPUT, a C file in which NAME is the text of FILES. It lists bytes, since C allows only short string literals.
set(bytes "")
foreach(file ${FILES})
    file(READ ${file} digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," listed "${digits}")
    string(APPEND bytes "${listed}0x0a,\n")
endforeach()
string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\nconst unsigned char ${NAME}[] = {\n${bytes}0};\n")
