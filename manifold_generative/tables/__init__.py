"""Tables: files and model files."""
