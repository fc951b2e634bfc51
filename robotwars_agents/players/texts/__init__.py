"""What prompts are made from: warrior files, templates, and the rules and turn prompts."""
