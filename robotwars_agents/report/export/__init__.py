"""`export`: a folder's decisions or its result, in forms that other tools read."""
