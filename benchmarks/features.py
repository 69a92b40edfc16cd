"""The features learner: its score on a whole pool, and the time of a round with 500 labelled.

python -m benchmarks.features [CORPUS...] [--iterations 36,40,44]
"""

import time

from alner_tui.active.evaluator import SplitEvaluator
from alner_tui.evaluation.scores import score_table
from alner_tui.learners import Training
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import read_examples
from alner_tui.workflows.learning import project_learner
from alner_tui.workflows.simulate import simulate
from benchmarks.corpora import corpus, numbers, open_project, parser


def main():
    arguments = parser(__doc__, ["phee"])
    arguments.add_argument("--iterations", type=numbers, default=[40], help="one training for each")
    options = arguments.parse_args()
    for source in (corpus(name, options.corpora) for name in options.corpus):
        project = open_project(source, options.work / "features" / source.name)
        flags = {"learner": "features", "strategy": "m-ade", "initial": "499", "batch": "1"}
        settings = project.settings(source.settings | flags | {"rounds": 2})
        for steps in options.iterations:
            chosen = project.settings(source.settings | flags | {"features.iterations": steps})
            learner, _, text, _ = project_learner(project, chosen, project.types().names)
            model = learner.fit(Training(read_examples(project), 0))
            counts = SplitEvaluator(read_examples(project, "test")).score(model).counts
            for match in ("strict", "lenient"):
                f1 = score_table(counts[match])["micro"].f1
                print(f"{source.name}, whole pool, {steps} steps: {match} micro-F1 {f1:.3f}")
        began = time.perf_counter()
        model.predict(text)
        print(f"Scoring: {len(text) / (time.perf_counter() - began):,.0f} sentences a second")
        store, [run] = RunStore(project), simulate(project, settings)
        timings = store.rounds(run.id)[1].timings
        store.delete(run.id)  # Or the next call would reuse it.
        phases = ", ".join(f"{phase} {seconds:.2f}" for phase, seconds in timings.items())
        print(f"A round with 500 labelled sentences: {sum(timings.values()):.2f} s ({phases})")


if __name__ == "__main__":
    main()
