"""The `hard` suite's four bots. They never change, so that stored scores still compare."""
