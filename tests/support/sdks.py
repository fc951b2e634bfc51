"""Agents that call the loopback provider through real SDKs."""

AGENT = "-w", "agent:a.py:play"
CLAUDE_CALL = 100 * 1e-6 + 10 * 5e-6  # at claude-haiku-4-5's prices
OPENAI = """
import os, openai
URL = os.environ["OPENAI_BASE_URL"]
client = openai.OpenAI()
def ask(text="Think.", model="gpt-4o-mini", **options):
    said = [{"role": "user", "content": text}]
    return client.chat.completions.create(model=model, messages=said, **options)
"""
