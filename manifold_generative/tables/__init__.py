"""Tables: files, columns and model files."""
