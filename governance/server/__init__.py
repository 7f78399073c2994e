"""What `trigate serve` runs: the supervisor, its workers, and their probes, metrics and logs."""
