"""RobotWars: everyone acts at once, nobody sees a rival, and the last robot alive wins."""
