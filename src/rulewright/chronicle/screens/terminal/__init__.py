"""Chronicle in the terminal: full screen with a keyboard, or line by line through a pipe."""
