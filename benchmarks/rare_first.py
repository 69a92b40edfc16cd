"""`rare-first` against the papers' best strategy and random, paired over seeds.

    python -m benchmarks.rare_first [CORPUS...] [--parts selection,system,...]

selection  the features learner on every side: ten seeds
halves     against every paper strategy that is cheap to run: features learner, three seeds
system     the default transformer, on the first two corpora (random on the first): three seeds
cases      from no labels, with no --rare and with no lexicon: features learner, three seeds
ablation   less each part, for two rounds: features learner, five seeds
shortlist  scoring a tenth of the last corpus's pool: features learner, ten seeds

Repeat the command to resume it. It shares finished runs with paper1.py.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

from alner_tui.active.strategies.rare_first import Tuning, rare_first
from alner_tui.analysis import phrases
from alner_tui.analysis.comparison import compare
from alner_tui.analysis.curves import curves
from alner_tui.analysis.results import Result, by_strategy
from alner_tui.evaluation.statistics import estimate, paired
from benchmarks.corpora import Study, corpus, numbers, parser, print_table, read_examples, spread

OURS = "rare-first"
RIVAL = "density"  # Chosen once, on a document split of the pools.
RIVALS = "density m-ade m-focusade u-ent d-cos r-cos lc mnlp idiv idd dki".split()
CASES = {
    "From no labels": {"initial": "0", "rounds": 6},
    "No `--rare`": {"rare": ""},
    "No lexicon": {"starter_lexicons": False},
}
ABLATIONS = {
    "relevance": Tuning(hunting=False),
    "need": Tuning(need=0),
    "rare weight": Tuning(common=1),
    "lexicon cues": Tuning(term=0),
    "name cues": Tuning(name=0),
    "levelling": Tuning(levelling=0),
    "word diversity": Tuning(repeat=1),
}


def f1(runs, number=-1, label="rare", match="lenient"):
    return [result.scores(match)[number][label].f1 for result in runs]


def mean_over_rounds(runs):
    return [fmean(table["rare"].f1 for table in result.scores()[1:]) for result in runs]


def lead(own, other):
    difference = paired(own, other)
    return phrases.gain(difference.mean, difference.margin)


def played(study, strategies, seeds, options, own=None):
    if not options.tables_only:
        study.play(strategies, seeds, own)
    results = study.finished(strategies, seeds)
    if rare := study.source.rare:  # Whatever the run was told, the same types are scored.
        results = [Result(replace(r.run, rare=rare.split(",")), r.rounds) for r in results]
    return by_strategy(results)


def print_curves(title, found):
    rows = [
        [
            *(name, strategy),
            *(spread(estimate(f1(runs, number))) for number in range(5)),
            spread(estimate(mean_over_rounds(runs))),
        ]
        for name, strategies in found.items()
        for strategy, runs in strategies.items()
    ]
    header = ["Corpus", "Strategy", "Round 0", 1, 2, 3, 4, "Mean of 1–4"]
    print_table(f"{title}: lenient rare-type F1", header, rows)


def print_harms(title, found):
    rows = []
    for name, strategies in found.items():
        ours = strategies[OURS]
        for other, runs in ((k, v) for k, v in strategies.items() if k != OURS):
            at_equal_time = {
                standing.strategy: standing.f1.values
                for standing in compare([*ours, *runs], "rare", "lenient", "minutes")
            }
            readings = (("micro", "lenient"), ("micro", "strict"), ("rare", "strict"))
            rows.append(
                [
                    *(name, other),
                    *(lead(f1(ours, -1, *how), f1(runs, -1, *how)) for how in readings),
                    lead(at_equal_time[OURS], at_equal_time[other]),
                    f"{round_seconds(ours):.1f} / {round_seconds(runs):.1f}",
                ]
            )
    header = ["Corpus", "Against", "Micro", "Strict micro", "Strict rare", "Rare, equal minutes"]
    print_table(f"{title}: the lead after four rounds", [*header, "Seconds a round"], rows)


def round_seconds(runs):
    return fmean(sum(r.timings.values()) for result in runs for r in result.rounds[1:-1])


def selection(sources, options):
    found = {
        source.name: played(
            Study(source, options.work / "paper1", learner="features"),
            [OURS, RIVAL, "random"],
            options.seeds or range(10),
            options,
        )
        for source in sources
    }
    print_curves("Features learner", found)
    print_table(
        "Half and a quarter of the labelling",
        ["Corpus", f"Round 2 less {RIVAL}'s round 4", "Round 1 less random's round 4"],
        (
            [name, lead(f1(s[OURS], 2), f1(s[RIVAL])), lead(f1(s[OURS], 1), f1(s["random"]))]
            for name, s in found.items()
        ),
    )
    print_harms("Features learner", found)
    if options.plot:
        plot(found, options.plot)


def halves(sources, options):
    rows = []
    for source in sources:
        study = Study(source, options.work / "paper1", learner="features")
        found = played(study, [OURS, "random", *RIVALS], options.seeds or range(3), options)
        best = max(RIVALS, key=lambda name: fmean(f1(found[name])))
        figures = (f1(found[OURS], 2), f1(found[OURS]), f1(found["random"]), f1(found[best]))
        rows.append([source.name, *(f"{fmean(own):.3f}" for own in figures), best])
        rows[-1].append(lead(f1(found[OURS], 2), f1(found[best])))
    header = ["Corpus", "Round 2", "Round 4", "Random, 4", "Best paper strategy, 4", "Which"]
    print_table("Lenient rare-type F1", [*header, "Round 2 less the best"], rows)


def system(sources, options):
    found = {
        source.name: played(
            Study(source, options.work / "paper1", learner="transformer"),
            [OURS, "random"] if source == sources[0] else [OURS],
            options.seeds or range(3),
            options,
        )
        for source in sources[:2]
    }
    print_curves("Default transformer", found)
    print_harms("Default transformer", found)


def cases(sources, options):
    rows = []
    for case, changes in CASES.items():
        rows.append([case])
        for source in sources:
            study = Study(source, options.work / "paper1", learner="features", **changes)
            found = played(study, [OURS, "random"], options.seeds or range(3), options)
            rows[-1].append(" / ".join(f"{fmean(f1(found[s])):.3f}" for s in (OURS, "random")))
    header = ["Case", *(source.name for source in sources)]
    print_table("Last rare-type F1, rare-first / random", header, rows)


def ablation(sources, options):
    own = {f"Without {name}": partial(rare_first, tuning=t) for name, t in ABLATIONS.items()}
    rows = {name: [name] for name in own}
    for source in sources:
        study = Study(source, options.work / "paper1", learner="features", rounds=2)
        found = played(study, [OURS, *own], options.seeds or range(5), options, own)
        for name, row in rows.items():
            row.append(lead(mean_over_rounds(found[name]), mean_over_rounds(found[OURS])))
    header = ["", *(source.name for source in sources)]
    print_table("Change in rare-type F1, mean of rounds 1 and 2", header, rows.values())


def shortlist(sources, options):
    source, seeds, work = sources[-1], options.seeds or range(10), options.work / "paper1"
    tenth = max(len(read_examples(source.folder / "pool.jsonl")) // 10, 100)
    whole, short = (
        played(Study(source, work, learner="features", **changes), [OURS], seeds, options)[OURS]
        for changes in ({}, {"shortlist": tenth})
    )
    row = [spread(estimate(f1(whole))), spread(estimate(f1(short))), lead(f1(short), f1(whole))]
    print_table(f"Rare-type F1 on {source.name}", ["Whole pool", f"{tenth:,}", "Change"], [row])


def plot(found, path):
    from matplotlib.figure import Figure

    figure = Figure((3.4 * len(found), 3), layout="constrained")
    [plots] = figure.subplots(1, len(found), squeeze=False)
    for axes, (name, strategies) in zip(plots, found.items(), strict=True):
        lines = curves([result for runs in strategies.values() for result in runs], "rare")
        for strategy, style in ((OURS, "o-"), (RIVAL, "s--"), ("random", "^:")):
            costs, scores = zip(*lines[strategy], strict=True)
            axes.plot(costs, [score.mean for score in scores], style, label=strategy, markersize=4)
            axes.fill_between(costs, *zip(*(s.interval for s in scores), strict=True), alpha=0.18)
        axes.set(title=name, xlabel="Tokens labelled")
        axes.spines[["top", "right"]].set_visible(False)
    plots[0].set_ylabel("Rare-type F1")
    plots[0].legend(frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main():
    parts = {
        part.__name__: part for part in (selection, halves, system, cases, ablation, shortlist)
    }
    arguments = parser(__doc__, ["phee", "cdr-rare", "tac"])
    arguments.add_argument("--parts", default=",".join(parts))
    arguments.add_argument("--seeds", type=numbers)
    arguments.add_argument("--plot", type=Path, help="where to draw the selection's curves")
    options = arguments.parse_args()
    for part in options.parts.split(","):
        parts[part]([corpus(name, options.corpora) for name in options.corpus], options)


if __name__ == "__main__":
    main()
