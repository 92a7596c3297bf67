"""Fit the shipped network to generated tables and the labelled sets, or score each set with itself left out."""

import json
import pickle
import random
import tempfile
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from er_pipeline.clustering.tables import Judged
from er_pipeline.comparing.features import Comparer
from er_pipeline.learning import experience, levels
from er_pipeline.learning.description import projection
from er_pipeline.learning.fitting import training_sample
from er_pipeline.learning.methods import run_stages
from er_pipeline.learning.self_training import likeness
from er_pipeline.metrics.accuracy import accuracy
from er_pipeline_tests.benchmarks.datasets import DataSet, data_sets, parser_for, print_header, print_row
from er_pipeline_tests.benchmarks.generated import KINDS, generate, write
from er_pipeline_tests.benchmarks.generated.roughening import roughened
from er_pipeline_tests.benchmarks.prepared import prepare

# The generated benchmark tables have seed 0, which is never trained on.
PLAIN_SEEDS, ROUGH_SEEDS = range(1, 19), range(19, 35)
GENERATED_PAIRS, LABELLED_PAIRS = 1800, 14_000
# One network's judgement of a table unlike any that it has seen depends on its random start, so two are averaged.
MEMBERS, HIDDEN_UNITS, DECAY = 2, 48, 0.01
# A labelled set's pairs weigh this much more than generated ones.
REAL = 3
# Epochs and their learning rates.
SCHEDULE = (3e-3,) * 8 + (1e-3, 3e-4)


def examples(prepared, count):
    """About `count` pairs as the network sees them. Hard ones are drawn more often, and weigh less for it."""
    comparer, truth = Comparer(prepared.table), prepared.truth
    sample = training_sample(prepared.features.pairs, comparer)
    same, like = truth[sample.pairs.left] == truth[sample.pairs.right], likeness(sample.features)
    # A large entity has a great many pairs, and should not outvote the rest.
    weight = np.where(same, np.maximum(np.bincount(truth)[truth[sample.pairs.left]] / 3, 1) ** -0.5, 1)
    hardness = np.where(same, np.clip(1.15 - like, 0.2, 1), np.clip(1.8 * like, 0.05, 1) ** 2)
    chance = np.minimum(count * weight * hardness / (weight @ hardness), 1)
    drawn = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
    judge = experience.Experience(comparer, levels.chance_levels(comparer, levels.random_pairs(comparer)))
    inputs = judge.channels(sample.pairs.take(drawn), sample.features[drawn]) @ projection(comparer)
    weight = weight[drawn] / chance[drawn]
    return inputs, same[drawn], weight * len(drawn) / (weight @ hardness[drawn])


def generated_examples(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    rows = 30_000 if seed == 1 else rng.choice([None] * 4 + [rng.randint(12, 250)])
    generated = generate(kind, seed, rows)
    with tempfile.TemporaryDirectory() as folder:
        write(roughened(generated, seed) if seed in ROUGH_SEEDS else generated, Path(folder))
        return examples(prepare(DataSet(Path(folder)), one_to_one=False), GENERATED_PAIRS)


def labelled_examples(data):
    """Two sources count twice: declared one to one, and not, which adds the look-alikes within each."""
    declarations = [True, False] if len(data.files) > 1 else [False]
    parts = [
        examples(prepare(data, one_to_one=declared), LABELLED_PAIRS // len(declarations)) for declared in declarations
    ]
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def fit_member(inputs, same, weight, seed):
    learner = MLPClassifier((HIDDEN_UNITS,), alpha=DECAY, batch_size=512, random_state=seed)
    with threadpool_limits(1):
        for epoch, rate in enumerate(SCHEDULE):
            learner.learning_rate_init = rate
            if epoch:
                learner._optimizer.learning_rate_init = rate
            learner.partial_fit(inputs, same, sample_weight=weight / weight.mean(), classes=[False, True])
    return *learner.coefs_, *learner.intercepts_


def fit(generated, labelled):
    """The members side by side in one hidden layer, which gives the mean of their log odds."""
    parts = [*generated, *((inputs, same, weight * REAL) for inputs, same, weight in labelled)]
    inputs, same, weight = map(np.concatenate, zip(*parts, strict=True))
    # Double precision: in single, decayed weights become denormal numbers, which are many times slower.
    inputs = inputs.astype(np.float64)
    members = [fit_member(inputs, same, weight, seed) for seed in range(MEMBERS)]
    hidden, output, hidden_bias, output_bias = zip(*members, strict=True)
    layers = {
        "hidden_weights": np.hstack(hidden),
        "hidden_bias": np.concatenate(hidden_bias),
        "output_weights": np.concatenate(output)[:, 0] / MEMBERS,
        "output_bias": np.mean(output_bias, axis=0),
    }
    return {name: values.round(3) + 0 for name, values in layers.items()}


def family(name):
    """Sizes of one set, such as people_100k and people_1m, are left out together."""
    return name.rstrip("km").rstrip("0123456789")


def kept(path, make):
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    value = make()
    if path:
        path.write_bytes(pickle.dumps(value))
    return value


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--held-out", action="store_true", help="write nothing, and print F1 with each set left out")
    parser.add_argument("--cache", type=Path, help="a file that keeps the training pairs between calls")
    arguments = parser.parse_args()
    sets = data_sets(arguments)
    generated, labelled = kept(
        arguments.cache,
        lambda: (
            [generated_examples(kind, seed) for kind in KINDS for seed in (*PLAIN_SEEDS, *ROUGH_SEEDS)],
            {data.name: labelled_examples(data) for data in sets},
        ),
    )
    if not arguments.held_out:
        layers = {name: values.tolist() for name, values in fit(generated, labelled.values()).items()}
        experience.NETWORK_FILE.write_text(json.dumps(layers, separators=(",", ":")) + "\n")
        return
    print_header("set", "F1, left out")
    for data in sets:
        others = [part for name, part in labelled.items() if family(name) != family(data.name)]
        experience.network().update(
            {name: values.astype(np.float32) for name, values in fit(generated, others).items()}
        )
        table, features, truth, settings = prepare(data)
        print_row(
            data.name,
            f"{accuracy(run_stages(table, features, Judged.of(), settings)[2].records.cluster, truth).f1:.4f}",
        )


if __name__ == "__main__":
    main()
