"""A small model served from inside this process by llama.cpp."""
