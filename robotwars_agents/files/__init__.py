"""Reading and writing the kinds of file that the other packages share."""
