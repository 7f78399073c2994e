"""An install's state: its home folder, its migration at start, and its backups."""
