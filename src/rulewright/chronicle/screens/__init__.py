"""Chronicle in the terminal and in the browser."""
