mote_add_folder(mote)
