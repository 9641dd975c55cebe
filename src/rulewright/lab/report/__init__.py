"""`report` and `lint`, and the counts and experiments that they rest on."""
