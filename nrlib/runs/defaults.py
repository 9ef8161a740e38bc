"""What the command line must know of runs before it imports the code that does them."""

TIME_LIMIT = 7 * 24 * 3600.0  # seconds; ends a hang, yet leaves room for the paper profile
