# Writes OUTPUT, a C file that holds the .mote files of this folder in the order of the manual.
set(arrays "")
set(rows "")
foreach(stem emitter location skin children velocity motion force collision level terrain kill look neighbors space
        contact sweep rays collider_list convex affine pose)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${stem}.mote digits HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
    string(APPEND arrays "static const unsigned char ${stem}_text[] = {${bytes}};\n")
    string(APPEND rows "{\"${stem}.mote\", ${stem}_text, sizeof ${stem}_text}, ")
endforeach()
file(WRITE ${OUTPUT} "#include \"compiler/modules/stock.h\"\n${arrays}"
    "static const StockFile FILES[] = {${rows}{NULL, NULL, 0}};\n"
    "const StockFile *mote_stock_files(void) { return FILES; }\n")
