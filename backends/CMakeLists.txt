mote_add_folder(mote host)
mote_add_headers(mote)
