"""The typed options, and the Harness that the commands, the functions and the tool all call."""
