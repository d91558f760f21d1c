mote_add_folder(mote)
mote_add_headers(mote)
