"""One file for each job, as both the command line and the Python API run it."""
