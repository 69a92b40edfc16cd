"""The strength of EWC, which paper 1 does not give, on a document split of a pool.

    python benchmarks/ewc.py [CORPUS]

One model is fitted quickly on 250 sentences. Each strength then continues it on 375, for four
epochs at the paper's learning rate.
"""

from corpora import corpus, is_for_development, parser, print_table, read_examples

from alner_tui.config import load_settings
from alner_tui.learners import Resources, Training, create_learner
from alner_tui.lexicon import Lexicon
from alner_tui.strategies.rehearsal import micro_f1


def learner(**options):
    flags = {f"transformer.{key}": value for key, value in options.items()}
    settings = load_settings(None, flags | {"transformer.recipe": "paper"})
    return create_learner(Resources(settings, Lexicon(), []))


def main():
    options = parser(__doc__, ["phee"]).parse_args()
    path = corpus(options.corpus[0], options.corpora).folder / "pool.jsonl"
    sides = {True: [], False: []}
    for example in read_examples(path):
        sides[is_for_development(example.sentence.group)].append(example)
    pool, validation, judge = sides[False], sides[True][:100], sides[True][100:]
    first = learner(learning_rate=3e-4, epochs=6).fit(
        Training(pool[:250], 0, validation, is_round=True)
    )
    rows = [["before", f"{micro_f1(first, judge):.3f}"]]
    for strength in (0, 100, 10_000, 1_000_000):
        training = Training(pool[:375], 1, validation, first)
        model = learner(ewc_strength=strength, epochs=4).fit(training)
        rows.append([strength, f"{micro_f1(model, judge):.3f}"])
    print_table("EWC", ["Strength", "Lenient micro-F1"], rows)


if __name__ == "__main__":
    main()
