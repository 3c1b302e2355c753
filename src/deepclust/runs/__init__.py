"""One job, from a file to an output folder. The command line calls these, and so may any Python program."""
