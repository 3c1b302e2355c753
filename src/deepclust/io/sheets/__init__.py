"""Files that hold a table, as people really save them. Each is read in parts, and accounts for its lines."""
