"""Paper 1's Tables 1, 4, 5 and 6, and its feature ablation. All strategies share their seeds.

    python -m benchmarks.paper1 [CORPUS...] [--parts features,transformer,ablation] [--seeds 0,1]

features     every strategy with the features learner, and M-Optimal with XGBoost: five seeds
transformer  four strategies with the default transformer, on the first corpus: three seeds
ablation     M-Optimal less each meta-feature, and with the rehearsal on the pool: first corpus

Repeat the command to resume it.
"""

from statistics import fmean

from alner_tui.active.strategies import STRATEGIES
from alner_tui.analysis import phrases
from alner_tui.analysis.batches import batches, mean_batches
from alner_tui.analysis.comparison import compare
from alner_tui.analysis.results import BASELINE, by_strategy
from alner_tui.evaluation.statistics import estimate, paired
from benchmarks.corpora import Study, corpus, numbers, parser, print_table, spread

PARTS = ("features", "transformer", "ablation")
WITHOUT_DROPOUT = [name for name in STRATEGIES if name not in ("u-mcd", "rare-first")]
WITH_TRANSFORMER = ["random", "u-ent", "m-ade", "m-optimal"]
XGBOOST = {"XGBoost": {"meta_model.regressor": "xgboost"}}
ABLATIONS = {
    f"without {name}": {"meta_model.without": name}
    for name in ("entropy", "present", "in_ontology", "novelty", "count", "mwom")
} | {"rehearsal on the pool": {"meta_model.rehearsal": "pool"}}


def in_order(results):
    strategies = by_strategy(results)
    return {name: strategies[name] for name in STRATEGIES if name in strategies}


def last(results, label, match="lenient", number=-1):
    return estimate(result.scores(match)[number][label].f1 for result in results)


def score_cells(results, types, number=-1):
    return [
        *(f"{last(results, label, number=number).mean:.2f}" for label in types),
        *(spread(last(results, label, number=number)) for label in ("micro", "macro", "rare")),
        f"{last(results, 'micro', 'strict', number).mean:.3f}",
    ]


def score_header(types):
    return [*types, "Micro", "Macro", "Rare", "Strict micro"]


def tested(difference, spec=".3f"):
    if difference is None:
        return phrases.NOTHING
    return f"{difference.mean:+z{spec}} ({phrases.p_value(difference.p_value)})"


def table_1(title, results):
    strategies, types = in_order(results), results[0].types
    first = next(iter(strategies.values()))
    rows = [["B-Init", len(first), *score_cells(first, types, 0)]]
    rows += [[name, len(own), *score_cells(own, types)] for name, own in strategies.items()]
    print_table(f"Table 1, {title}: lenient F1", ["Strategy", "Seeds", *score_header(types)], rows)


def against_random(title, results):
    readings = [("rare", "tokens"), ("rare", "spans"), ("rare", "minutes"), ("micro", "tokens")]
    gains = [
        {standing.strategy: standing.gain for standing in compare(results, label, "lenient", axis)}
        for label, axis in readings
    ]
    print_table(
        f"Against random, {title}: F1 gained at equal cost (p of the paired t-test)",
        ["Strategy", *(f"{label.title()}, {axis}" for label, axis in readings)],
        (
            [name, *(tested(g[name]) for g in gains)]
            for name in in_order(results)
            if name != BASELINE
        ),
    )


def tables_4_and_5(title, project, results):
    strategies, means, rare = in_order(results), mean_batches(project, results), results[0].run.rare
    found = {
        name: {r.run.seed: sum(b.rare_spans for b in batches(project, r.run)[1:]) for r in own}
        for name, own in strategies.items()
    }
    rows = []
    for name, own in strategies.items():
        picked, baseline = means[name][1:], found.get(BASELINE, {}) if name != BASELINE else {}
        seeds = sorted(found[name].keys() & baseline.keys())
        more = paired([found[name][seed] for seed in seeds], [baseline[seed] for seed in seeds])
        rows.append(
            [
                name,
                " / ".join(f"{batch.rare_spans:.0f}" for batch in picked),
                *(f"{sum(batch.rare[label] for batch in picked):.0f}" for label in rare),
                tested(more if seeds else None, ".0f"),
                *(
                    f"{sum(getattr(batch, column) for batch in picked):,.0f}"
                    for column in ("sentences", "spans", "entity_tokens", "tokens")
                ),
                f"{fmean(r.rounds[-1].cost.minutes - r.rounds[0].cost.minutes for r in own):.0f}",
            ]
        )
    header = ["Strategy", "Rare spans by round", *rare, "Beyond random (p)"]
    header += ["Sentences", "Spans", "Entity tokens", "Tokens", "Minutes"]
    print_table(f"Tables 4 and 5, {title}: what the batches held, and their cost", header, rows)


def variants_table(title, variants):
    """The first variant is M-Optimal as it stands."""
    variants = {name: own for name, own in variants.items() if own}
    if not variants:
        return
    usual = {result.run.seed: result for result in next(iter(variants.values()))}
    types, rows = next(iter(usual.values())).types, []
    for name, own in variants.items():
        shared = [result for result in own if result.run.seed in usual]
        others = [usual[result.run.seed] for result in shared]
        change = paired(last(shared, "rare").values, last(others, "rare").values)
        fits = [
            fit for o in own for r in o.rounds if (fit := r.diagnostics.held_out_r2) is not None
        ]
        rows.append(
            [
                *(name, len(own), *score_cells(own, types)),
                tested(change if rows and shared else None),
                f"{fmean(fits):.2f}" if fits else phrases.NOTHING,
                f"{fmean(result.rounds[-1].cost.tokens for result in own):,.0f}",
            ]
        )
    header = ["M-Optimal", "Seeds", *score_header(types), "Rare, change (p)", "Held-out R²"]
    print_table(title, [*header, "Tokens"], rows)


def run_part(part, source, options):
    learner = "transformer" if part == "transformer" else "features"
    seeds = options.seeds or range(5 if learner == "features" else 3)
    own = {"features": WITHOUT_DROPOUT, "transformer": WITH_TRANSFORMER, "ablation": ["m-optimal"]}
    strategies = own[part] if part == "ablation" else options.strategy or own[part]
    work, title = options.work / "paper1", f"{source.name}, {learner}"
    study = Study(source, work, learner=learner)
    changes = {"features": XGBOOST, "ablation": ABLATIONS}.get(part, {})
    variants = {"forest": study} | {
        name: Study(source, work, learner=learner, **change) for name, change in changes.items()
    }
    if not options.tables_only:
        study.play(strategies, seeds)
        for variant in variants.values() if "m-optimal" in strategies else ():
            variant.play(["m-optimal"], seeds)
    if part != "ablation" and (results := study.finished(seeds=seeds)):
        table_1(title, results)
        against_random(title, results)
        tables_4_and_5(title, study.project, results)
    variants_table(
        f"{'Ablation' if part == 'ablation' else 'Table 6'}, {title}",
        {name: variant.finished(["m-optimal"], seeds) for name, variant in variants.items()},
    )


def main():
    arguments = parser(__doc__, ["phee", "cdr-rare", "tac"])
    arguments.add_argument("--parts", default=",".join(PARTS))
    arguments.add_argument("--seeds", type=numbers)
    arguments.add_argument("--strategy", type=lambda text: text.split(","), help="only these")
    options = arguments.parse_args()
    if not set(parts := options.parts.split(",")) <= set(PARTS):
        arguments.error(f"--parts takes {', '.join(PARTS)}")
    sources = [corpus(name, options.corpora) for name in options.corpus]
    for part in parts:
        for source in sources if part == "features" else sources[:1]:
            run_part(part, source, options)


if __name__ == "__main__":
    main()
