# Writes OUTPUT, a C file that includes HEADER and defines NAME as the text of FILES, one after another. It lists bytes,
# since C allows only short string literals. A driver that compiles the text cannot open files, so `#include` lines are
# dropped. Continued lines are joined, so that a backslash at the end of a line can only be a fault.
#
# A script that includes this one finds the text in `text`, and the offset at which each file ends in `file_ends`.
set(text "")
set(file_ends "")
foreach(file ${FILES})
    file(READ ${file} contents)
    string(REGEX REPLACE "\n *# *include[^\n]*" "" contents "${contents}")
    string(REGEX REPLACE " *\\\\\n *" " " contents "${contents}")
    string(APPEND text "${contents}\n")
    string(LENGTH "${text}" end)
    list(APPEND file_ends ${end})
endforeach()
string(HEX "${text}" digits)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\nconst unsigned char ${NAME}[] = {\n${bytes}0};\n")
