from alner_tui.cli.tables import print_table


def test_cells_are_aligned_and_never_read_as_markup(capsys):
    print_table(["[red]", "n"], [["[/b] :pill:", "10"], ["薬\x1b\n", "2"], ["short"]])
    assert capsys.readouterr().out.splitlines() == [
        "[red]         n",
        "[/b] :pill:  10",
        "薬?           2",
        "short",
    ]


def test_nothing_is_wrapped_or_cut(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    print_table(["name", "from"], [["a b " * 99 + "c", "d"]], left=2)
    assert capsys.readouterr().out.splitlines()[1:] == ["a b " * 99 + "c  d"]
