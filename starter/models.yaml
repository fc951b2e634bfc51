# Addresses, rate limits and prices, in the form that LiteLLM's proxy uses.
# Use it with: --models models.yaml --model NAME
model_list:
  - model_name: mini
    litellm_params:
      model: openai/gpt-4o-mini
      rpm: 500 # requests a minute

  # A company's gateway, or any other server in OpenAI's style.
  # Once an entry has an address, every model that plays must be listed.
  # - model_name: house
  #   litellm_params:
  #     model: openai/qwen3-32b
  #     api_base: https://llm.example.com/v1
  #     api_key: os.environ/HOUSE_API_KEY
  #     input_cost_per_token: 0.0000002 # --max-cost needs both prices.
  #     output_cost_per_token: 0.0000006

  # An agent that `langgraph dev` serves, entered as model:served
  # - model_name: served
  #   litellm_params:
  #     model: langgraph/agent
  #     api_base: http://127.0.0.1:2024
