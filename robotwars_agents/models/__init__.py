"""The only package that uses LiteLLM: names, keys, retries, limits, cost, embedded models."""
