mote_add_folder(mote host packing)
mote_add_headers(mote)
