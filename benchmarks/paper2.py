"""Paper 2's Tables 2 and 3: feature sets on the whole pool, and annotation rates.

    python -m benchmarks.paper2 [CORPUS...] [--features ABC,ABCDGH] [--seeds 0,1]

Repeat the command to resume it.
"""

import json
from math import ceil
from statistics import fmean

from alner_tui.analysis import phrases
from alner_tui.analysis.comparison import rates
from alner_tui.evaluation.cross_validation import five_by_two
from alner_tui.workflows.feature_sets import score_feature_set
from benchmarks.corpora import Study, corpus, numbers, parser, print_table, spread

STRATEGIES = ("random", "lc", "idiv", "idd", "dki")


def study(source, work, groups, batch):
    schedule = {"initial": f"{batch}%", "batch": f"{batch}%", "rounds": ceil(100 / batch)}
    settings = {"learner": "features", "features.groups": groups, "target": "pool"}
    return Study(source, work, **schedule, **settings)


def supervised(own, compute):
    path = own.root / "supervised.json"
    if compute and not path.exists():
        project = own.project
        scores = score_feature_set(project, project.settings(own.overrides))
        path.write_text(json.dumps(scores))
    return json.loads(path.read_text()) if path.exists() else None


def table_2(name, studies):
    scores = {groups: found for groups, own in studies.items() if (found := supervised(own, False))}
    rows = []
    for groups, (test, folds) in scores.items():
        t, p = five_by_two(folds, next(iter(scores.values()))[1])
        tested = (f"{t:.2f}", phrases.p_value(p)) if rows else (phrases.NOTHING,) * 2
        rows.append([groups, *(f"{value:.3f}" for value in (*test[:3], fmean(folds))), *tested])
    header = ["Features", "Precision", "Recall", "F1", "5×2 mean F1", "t", "p"]
    print_table(f"Table 2 on {name}: the whole pool, strict; t against the first row", header, rows)


def table_3(name, studies, seeds, target=None):
    by_set = {groups: rates(own.finished(seeds=seeds), target) for groups, own in studies.items()}

    def cell(found):
        if not found or not found.reached:
            return "not reached" if found else phrases.NOTHING
        shares = " / ".join(spread(share, ".0%") for share in (found.sar, found.tar, found.car))
        return shares + f" ({found.reached} of {found.seeds})" * (found.reached < found.seeds)

    rows = [[s, *(cell(found.get(s)) for found in by_set.values())] for s in STRATEGIES]
    title = f"Figure 4 on {name}: to strict F1 {target}" if target else f"Table 3 on {name}"
    print_table(f"{title}: SAR / TAR / CAR", ["Strategy", *studies], rows)


def main():
    arguments = parser(__doc__, ["phee"])
    arguments.add_argument("--features", default="ABC,ABCDGH,ABCDGHJKM", help="baseline first")
    arguments.add_argument("--seeds", type=numbers, default=[0, 1, 2])
    arguments.add_argument("--fixed", type=float, default=0.62, help="one target for every set")
    arguments.add_argument("--batch", type=float, default=0.95, help="per cent; the paper's is < 1")
    options = arguments.parse_args()
    for source in (corpus(name, options.corpora) for name in options.corpus):
        work = options.work / "paper2"
        studies = {
            groups: study(source, work, groups, options.batch)
            for groups in options.features.split(",")
        }
        for own in () if options.tables_only else studies.values():
            supervised(own, True)
            own.play(STRATEGIES[::-1], options.seeds)
        table_2(source.name, studies)
        table_3(source.name, studies, options.seeds)
        table_3(source.name, studies, options.seeds, options.fixed)


if __name__ == "__main__":
    main()
