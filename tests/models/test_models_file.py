import time

import pytest

from robotwars_agents import InputError
from robotwars_agents.models.config.models_file import ModelsFile

LISTED = """model_list:
  - model_name: fast
    litellm_params:
      model: openai/served
      api_base: http://host/v1
      rpm: 600
    model_info:
      input_cost_per_token: 1e-3
      output_cost_per_token: 0.002
"""


@pytest.fixture
def listed(write, provider):
    def listed(*more):
        lines = "".join(f"      {line}\n" for line in more)
        text = LISTED.replace("http://host", provider.url).replace("      rpm: 600\n", lines)
        return "--models", write("models.yaml", text), "--model", "fast"

    return listed


def test_an_entry_gives_the_endpoint_and_prices_and_keeps_the_usual_key_home(
    rwars, match, provider, listed
):
    del rwars.env["OPENAI_API_BASE"]
    assert rwars(*match(*listed(), turns=1)).json["players"]["ann"]["cost_usd"] == 0.12
    sent = {(call.body["model"], call.headers["authorization"]) for call in provider.calls}
    assert sent == {("served", "Bearer none")}


def test_an_entry_can_name_its_key(rwars, match, provider, listed, write):
    arguments = match(*listed("api_key: os.environ/GATEWAY"), turns=1)
    assert "needs a key; export GATEWAY" in rwars(*arguments).refusal()
    write(".env", "GATEWAY=gateway-key")
    rwars(*arguments)
    assert provider.calls[0].headers["authorization"] == "Bearer gateway-key"


@pytest.mark.parametrize("limit", ["rpm: 300", "tpm: 100000"])
@pytest.mark.slow
def test_rate_limits_hold_calls_back(rwars, match, provider, listed, limit):
    assert rwars(*match(*listed(limit), turns=3)).code == 0
    # Seven gaps of a fifth of a second, less room for the earlier call to have arrived late.
    assert provider.calls[8].at - provider.calls[1].at >= 1


def test_an_entry_can_limit_its_own_parallel_calls(rwars, match, provider, listed):
    provider.script = lambda call: (time.sleep(0.2), "STAY")[1]
    rwars(*match(*listed("max_parallel_requests: 2"), turns=2))
    assert provider.most_at_once == 2


def test_resume_reuses_the_file_only_for_the_user_who_named_it(rwars, match, listed, tmp_path):
    rwars(*match(*listed(), "--max-calls", 2)).stop()
    assert "the cap of 4 calls" in rwars("resume", "out", "--max-calls", 4).stop()
    rwars.env["RWARS_CACHE"] = str(tmp_path / "someone-else")
    assert "if you trust that file, name it again" in rwars("resume", "out").refusal()
    assert rwars("resume", "out", "--max-calls", 99, "--models", "models.yaml").code == 0


def test_resume_never_moves_a_warrior_to_another_model(rwars, match, listed, home):
    rwars(*match(*listed(), "--max-calls", 2)).stop()
    file = home / "models.yaml"
    file.write_text(file.read_text().replace("served", "other"))
    assert "fast was openai/served when play began" in rwars("resume", "out").refusal()


@pytest.mark.parametrize(
    "text",
    [
        LISTED,
        "\ufeff\r\n---\r\n" + LISTED.replace("\n", "\r\n"),
        LISTED.replace("600", '"600"').replace("api_base", "base_url"),
        LISTED.replace("      rpm", "    rpm") + "litellm_settings: {drop_params: true}",
        LISTED.replace(" ", "\u00a0"),
        "shared: &s {rpm: 600}\n" + LISTED.replace("rpm: 600", "<<: *s"),
    ],
    ids=["clean", "windows", "spellings", "proxy", "pasted", "anchors"],
)
def test_the_file_reads_the_same_however_it_was_written(write, text):
    [deployment] = ModelsFile(write("m.yaml", text)).deployments("fast")
    assert deployment.model_dump(exclude_defaults=True) == {
        "model": "openai/served",
        "api_base": "http://host/v1",
        "rpm": 600,
        "prices": {"input_cost_per_token": 0.001, "output_cost_per_token": 0.002},
    }


def test_a_wildcard_covers_a_provider_but_no_model_in_this_process(write):
    text = LISTED.replace("fast", "openai/*").replace("served", "*")
    listed = ModelsFile(write("m.yaml", text))
    assert [(each.model, each.rpm) for each in listed.deployments("openai/a")] == [
        ("openai/a", 600)
    ]
    assert listed.deployments("ollama/a")[0].rpm is None
    everything = ModelsFile(write("all.yaml", LISTED.replace("fast", '"*"')))
    assert everything.deployments("local/smollm2-135m")[0].api_base is None


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "m.yaml:1: expected `model_list:`"),
        (LISTED.replace("600", "0"), "m.yaml:6: litellm_params.rpm should be greater"),
        (LISTED.split("      rpm")[0].replace("  api", "api"), "m.yaml:5: indent api_base under"),
        (LISTED.replace("api_base", "api_bse"), "m.yaml:5: unknown key 'api_bse'; did you mean"),
        (LISTED.replace("api_base", "my_host"), "'my_host'; a server's address goes in api_base"),
        (LISTED.replace("http://", ""), "m.yaml:5: api_base should be an address"),
        (LISTED.replace("http://host/v1", "os.environ/UNSET"), "needs the variable UNSET"),
        (LISTED.replace("output_cost", "out"), "needs both input_cost_per_token and"),
        (
            "model_list: [{model_name: fast, litellm_params: {model: b, api_key:sk-secret}}]",
            "a space",
        ),
        (LISTED.replace("- model_name", "- name"), "m.yaml:2: this entry has no name"),
        (LISTED.replace("    model_info", "\tmodel_info"), "use spaces, not tabs"),
        (LISTED.replace("rpm: 600", "api_key: [sk-secret]"), "api_key should be a valid string"),
    ],
    ids=range(12),
)
def test_a_fault_is_named_with_its_line(write, text, problem):
    with pytest.raises(InputError) as raised:
        ModelsFile(write("m.yaml", text)).deployments("fast")
    assert problem in str(raised.value) and "sk-secret" not in str(raised.value)
