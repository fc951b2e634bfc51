"""The HTTP requests and responses under LiteLLM, and the joining of streams."""
