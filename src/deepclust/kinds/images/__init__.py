"""Images, from an array or a folder."""
