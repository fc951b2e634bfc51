"""All that is known of older formats. No stored file is ever rewritten.

`lines.py` brings each line up to date as it is read. What an old record lacks cannot be made up
then, so `entrants.py` fills it in when a run goes on, and `folders.py` has the rest.
"""
