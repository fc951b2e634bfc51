import os

import pytest

from robotwars_agents import InputError
from robotwars_agents.players.texts.warrior_file import load_warrior

FRONT = "---\nparameters: {name: Magpie, foes: [ann, bob], bold: true, n: 3}\n---\n"
LOOP = "{% for a in 'abcdefghijklmnopqrstuvwxyz' %}"


@pytest.fixture
def render(write):
    return lambda body: load_warrior(write("team/w.md", FRONT + body), pytest.fail).personality


@pytest.fixture
def refusal(render):
    def refusal(body):
        with pytest.raises(InputError) as raised:
            render(body)
        return str(raised.value)

    return refusal


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("{{ name | upper }} has {{ n }}", "MAGPIE has 3"),
        ("{% if bold and n > 2 %}yes{% else %}no{% endif %}", "yes"),
        ("{% for f in foes %}{{ loop.index }}.{{ f | title }} {% endfor %}", "1.Ann 2.Bob"),
        ("{{ foes | join(', ') }} {{ mood | default('calm') }}", "ann, bob calm"),
        ("{% if mood is defined %}x{% endif %}{% raw %}{{ y }}{% endraw %}", "{{ y }}"),
        ("$(touch ran) `ls` ${HOME} $HOME", "$(touch ran) `ls` ${HOME} $HOME"),
        ("<%= name %>, <%=n-%>, <%= bold %>", "Magpie, 3, true"),
        ("a<%# one\ntwo %>b<!-- <% ruby %> {{ jinja }} -->c", "abc"),
    ],
)
def test_what_a_template_may_do(render, body, text):
    assert render(body) == text


def test_includes_in_both_spellings_nest_and_see_the_parameters(render, write):
    write("team/_creed.md", "\ufeff<%= name %> {% include 'parts/end.md' %}\r\n")
    write("team/parts/end.md", "---\nparameters: {verb: fights, name: Other}\n---\n{{ verb }}")
    body = "{% include '_creed.md' %}|<%= include '_creed.md' %>|<%= include(\"_creed.md\") %>"
    assert [" ".join(part.split()) for part in render(body).split("|")] == ["Magpie fights"] * 3


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("\n{{ nmae }}", "team/w.md:5: 'nmae' is undefined; add it under `parameters`"),
        ("<!--\n\n-->\n<%= `ls` %>", "team/w.md:7: Ruby is not run"),
        ("<% if true %>x<% end %>", "team/w.md:4: Ruby is not run"),
        ("<%= ENV['HOME'] %>", "team/w.md:4: Ruby is not run"),
        ("<%#\n%>\n{{ name", "team/w.md:6: unexpected end of template"),
        ("<!-- open", "team/w.md:4: `<!--` is never closed"),
        ("{% include 'gone.md' %}", "team/w.md:4: there is no file 'gone.md'"),
        ("{% for x in n %}{% endfor %}", "team/w.md:4: 'int' object is not iterable"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, body, problem):
    assert refusal(body).startswith(problem)


@pytest.mark.parametrize(
    "body",
    [
        "{{ 9**(9**9) }}",
        "{{ 'a' * 999999999999 }}",
        "{{ name ~ name }}",
        "{{ name | center(999999999999) }}",
        "{{ '%999999999999s' | format(1) }}",
        "{{ foes | random }}",
        "{% for i in range(999999999) %}{% endfor %}",
        "{{ name.__class__ }}",
        "{{ name['__class__'] }}",
        "{{ foes | join(',', '__class__') }}",
        "{{ foes | join(attribute='__class__') }}",
        "{{ self }}",
        "{% set a = name %}",
        "{% macro m() %}{{ m() }}{% endmacro %}",
        "{% extends 'w.md' %}",
        "{% include name %}",
    ],
)
def test_anything_else_is_refused_before_it_runs(refusal, body):
    assert refusal(body).startswith("team/w.md:4: this is not allowed in a template")


@pytest.mark.parametrize(
    "body",
    [
        LOOP * 10 + "{% endfor %}" * 10,
        LOOP * 2 + "x" * 50_000 + "{% endfor %}" * 2,
        "{{ 'aaaaaaaa'" + " | join('aaaaaaaa')" * 30 + " }}",
        "{{ " + "(" * 3000 + "n" + ")" * 3000 + " }}",
        "{% for a in 'a' %}" * 50 + "{% endfor %}" * 50,
        "{{ n }}" * 14_000,
    ],
    ids=["loops", "output", "joins", "brackets", "blocks", "tags"],
)
def test_work_and_memory_are_bounded(refusal, body):
    assert refusal(body).endswith("make it simpler")


def test_includes_cannot_multiply_or_go_round(refusal, write):
    for depth in range(9):
        write(f"team/_{depth}.md", f"{{% include '_{depth + 1}.md' %}}" * 9)
    write("team/_9.md", "ha")
    assert "more than 50 includes" in refusal("{% include '_0.md' %}")
    write("team/_a.md", "\n{% include 'w.md' %}")
    assert "_a.md:2: including 'w.md' makes a cycle" in refusal("{% include '_a.md' %}")


def test_an_include_reads_only_visible_text_files_in_the_folder(refusal, write, home):
    secret = home / write("secret.md", "secret")
    write("team/.env", "KEY=secret")
    write("team/.notes/a.md", "secret")
    (home / "team/_link.md").symlink_to(secret)
    (home / "team/_env.md").symlink_to(".env")
    (home / "team/up").symlink_to(home)
    for name in (
        "../secret.md",
        secret,
        "_link.md",
        "_env.md",
        "up/secret.md",
        ".env",
        ".notes/a.md",
    ):
        assert "only visible .md and .txt files" in refusal(f"{{% include '{name}' %}}")
    os.mkfifo(home / "team/_pipe.md")
    (home / "team/_loop.md").symlink_to("_loop.md")
    for name in "_pipe.md", "_loop.md":
        assert "there is no file" in refusal(f"{{% include '{name}' %}}")
