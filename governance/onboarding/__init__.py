"""`trigate init` and `trigate doctor`: what is on this machine, how it is put behind the gate, and what is wrong."""
