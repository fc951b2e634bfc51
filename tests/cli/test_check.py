from tests.support.shared import ROOT


def test_the_shipped_warriors_are_sound_and_name_no_model(rwars):
    done = rwars("check", ROOT / "warriors")
    assert (done.code, done.err) == (0, "")
    listed = {line.split()[1]: line.split()[2] for line in done.out.splitlines()}
    assert listed.keys() >= {"opportunist", "oppressor", "sentinel", "wanderer", "warmonger"}
    assert list(listed) == sorted(listed) and set(listed.values()) == {"local/smollm2-360m"}


def test_every_problem_in_every_file_is_named(rwars, write):
    write("team/a.md", "---\ntop_p: 2\nmemory: lots\n---\nx")
    write("team/b.md", "<% exit %>")
    write("team/c.md", "---\nmodel: nope/m\n---\nx")
    write("team/d.md", "---\nmodel: anthropic/needs-no-key-yet\ncolour: red\n---\nx")
    done = rwars("check", "team", "bot:nobody")
    places = [line.split()[1] for line in done.lines("error")]
    assert places == ["team/a.md:2:", "team/a.md:3:", "team/b.md:1:", "bot:nobody:", "team/c.md:"]
    assert (done.code, done.out.split()[:2], len(done.lines("warning"))) == (2, ["ok", "d"], 1)


def test_show_prints_exactly_what_run_sends_first(rwars, match, provider):
    shown = rwars("check", "team", "--show", "--seed", 7, "--max-turns", 1).out
    assert not provider.calls
    rwars(*match(turns=1))
    for call in provider.calls:
        heading = f"--- {call.warrior}: {{}} (seed 7) ---\n".format
        assert f"{heading('system')}{call.system}\n\n{heading('user')}{call.report}\n" in shown
    assert len(provider.calls) == 3


def test_show_works_for_one_warrior_and_obeys_no_escape(rwars, write):
    shown = rwars("check", write("a.md", "Be \x1b[31mred."), "--show").out
    assert "Be \\x1b[31mred." in shown and "--- a: assistant" in shown


def test_warriors_for_another_game_draw_one_warning(rwars, write):
    theirs = ROOT / "warriors" / "rockwar"
    [warning] = rwars("check", "-w", theirs).lines("warning")
    assert warning.endswith("its warriors are for --game rockwar")
    assert rwars("check", theirs, "--game", "rockwar").err == ""
    copy = write("copy.md", "---\nexpect: {wait: {min: 0.5}}\n---\nWait.")
    assert "that is a figure of --game botbattle" in rwars("check", copy).err


def test_slips_with_python_bots_are_told_the_fix(rwars, write):
    write("mine.py", "def act(view): return 'STAY'")
    assert "as bot:./" in rwars.refusal("check", ".")
    assert "or enter bot:mine.py" in rwars.refusal("check", "bot:mine")
