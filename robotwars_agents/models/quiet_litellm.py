"""LiteLLM, set up to fetch nothing, load no `.env` and print nothing.

Importing it takes seconds, so this module is imported only once a model is really needed.
"""

import logging
import os

os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")

import litellm

litellm.suppress_debug_info = True
if "LITELLM_LOG" not in os.environ:
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)

__all__ = ["litellm"]
