"""The browser interface. The page draws views and sends actions; the rules run only in worker processes."""
