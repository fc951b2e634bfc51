"""RobotWars' expert: a trained policy, and the values that judge a move."""
