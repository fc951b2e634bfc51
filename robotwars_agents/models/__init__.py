"""The one door to LiteLLM: names, keys, retries, limits and cost; and the embedded model."""
