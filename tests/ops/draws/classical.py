"""Draws of text operators and the classical domain."""

import numpy as np

from .node import WORDS, draws


@draws("StringSplit RegexFullMatch")
def strings(d):
    d.offer(delimiter=d.pick(",", " ", "b"), maxsplit=d.int(1, 2))
    d.need(
        pattern=d.pick(
            r"\w+",
            r"a|a.*",
            r"(?i)[a-z ]*",
            r"\pL{3,}",
            r"...",
            r"\d*$",
            r"[\W\d]+|.*\bc\b",
            r"\S\B[]\w]+",
        )
    )
    d.n_outputs = d.schema.max_output
    return [d.values(d.shape())]


@draws("TfIdfVectorizer")
def ngrams(d):
    d.dtype = np.dtype(d.pick("int32", "int64"))
    least = d.int(1, 2)
    d.need(mode=d.pick("TF", "IDF", "TFIDF"), max_skip_count=d.int(0, 2), ngram_counts=[0, 2, 6])
    d.need(min_gram_length=least, max_gram_length=d.int(least, 3))
    d.need(pool_int64s=[0, 2, 0, 1, 1, 1, 2, 0, 1], ngram_indexes=d.rng.permutation(5).tolist())
    d.offer(weights=d.floats(5))
    return [d.values([*d.ints(d.flag(), 1, 3), 20], low=0, high=2)]


@draws("Scaler Imputer Normalizer ArrayFeatureExtractor")
def features(d):
    width = d.int(1, 5)
    count = d.pick(1, width)
    d.need(scale=d.floats(count), offset=d.floats(count), norm=d.pick("MAX", "L1", "L2"))
    x = d.values([*d.ints(d.flag(), 1, 4), width])
    if d.dtype.kind == "f":
        d.need(imputed_value_floats=d.floats(count), replaced_value_float=0.5)
        x.flat[0] = 0.5
    else:
        d.need(imputed_value_int64s=d.ints(count, 5, 9), replaced_value_int64=1)
    return [x, np.array(d.ints(3, 0, width - 1))]


@draws("LabelEncoder CategoryMapper OneHotEncoder")
def encoders(d):
    d.dtype = np.dtype(d.pick("object", "int64"))
    words, numbers = list(d.rng.permutation(WORDS)[:4]), [2, -1, 0, 7]
    kind, keys = ("strings", words) if d.dtype.kind == "O" else ("int64s", numbers)
    values = d.pick({"values_strings": words}, {"values_int64s": numbers})
    d.need(**{f"keys_{kind}": keys, f"cats_{kind}": keys}, **values, classes_strings=words)
    if d.op == "CategoryMapper":
        d.need(cats_strings=words, cats_int64s=numbers)
    d.offer(default_int64=9, default_string="none")
    return [d.values(d.shape(1, 2))]


@draws("FeatureVectorizer")
def vectorizer(d):
    count = d.int(1, 3)
    d.need(inputdimensions=d.ints(count, 1, 4))
    return [d.values([3, d.int(1, 4)]) for _ in range(count)]


def labels(d, count):
    names = [f"c{i}" for i in range(count)]
    numbers = {"classlabels_ints": range(count), "classlabels_int64s": range(count)}
    d.need(**d.pick({"classlabels_strings": names}, numbers))
    d.n_outputs = d.schema.max_output


@draws("ZipMap")
def zip_map(d):
    labels(d, 3)
    return [d.values([*d.ints(d.flag(), 1, 4), 3])]


@draws("LinearRegressor LinearClassifier")
def linear_model(d):
    count, width = d.int(1, 4), d.int(1, 5)
    labels(d, max(count, 2))
    d.need(targets=count, coefficients=d.floats(count * width), intercepts=d.floats(count))
    if count > 1:
        d.offer(post_transform=d.pick("SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO"))
    return [d.values([d.int(1, 6), width])]


@draws("SVMRegressor SVMClassifier")
def support_vectors(d):
    classes, width = d.int(2, 4) if d.op == "SVMClassifier" else 2, d.int(1, 5)
    counts, pairs = d.ints(classes, 1, 3), classes * (classes - 1) // 2
    labels(d, classes)
    d.need(vectors_per_class=counts, n_supports=sum(counts), one_class=d.flag())
    d.need(support_vectors=d.floats(sum(counts) * width), rho=d.floats(pairs))
    d.need(coefficients=d.floats(sum(counts) * (classes - 1)), kernel_params=[0.3, 0.5, 2.0])
    d.need(kernel_type=d.pick("LINEAR", "POLY", "RBF", "SIGMOID"))
    if d.flag():
        d.need(prob_a=d.floats(pairs), prob_b=d.floats(pairs))
    return [d.values([d.int(1, 6), width])]


@draws("TreeEnsembleRegressor TreeEnsembleClassifier")
def trees(d):
    n_trees, width, count = d.int(1, 4), d.int(1, 4), d.int(2, 4)
    labels(d, count)
    modes = [f"BRANCH_{name}" for name in ("LEQ", "LT", "GTE", "GT", "EQ", "NEQ")]
    d.need(
        n_targets=count,
        nodes_treeids=np.repeat(range(n_trees), 7).tolist(),
        nodes_nodeids=list(range(7)) * n_trees,
        nodes_truenodeids=[1, 3, 5, 0, 0, 0, 0] * n_trees,
        nodes_falsenodeids=[2, 4, 6, 0, 0, 0, 0] * n_trees,
        nodes_modes=[d.pick(*modes) if i % 7 < 3 else "LEAF" for i in range(7 * n_trees)],
        nodes_featureids=d.ints(7 * n_trees, 0, width - 1),
        nodes_values=[float(value) for value in d.ints(7 * n_trees, -2, 2)],
    )
    # Converters give a model of two classes the score of only one, and ONNX Runtime reads no other.
    targets = [0] if count == 2 and d.n_outputs > 1 else range(count)
    votes = [(t, leaf, k) for t in range(n_trees) for leaf in range(3, 7) for k in targets]
    transform = d.pick("NONE", "LOGISTIC", "SOFTMAX" if len(targets) > 1 else "NONE")
    weights = d.floats(len(votes), d.pick(0, -1) if transform == "NONE" else -1, 1 / n_trees)
    weights[0] = weights[0] if transform == "NONE" else -0.5
    lists = dict(zip(("treeids", "nodeids", "ids"), zip(*votes, strict=True), strict=True))
    for name, values in (lists | {"weights": weights}).items():
        d.need(**{f"target_{name}": values, f"class_{name}": values})
    d.need(post_transform=transform)
    d.offer(aggregate_function=d.pick("SUM", "AVERAGE", "MIN", "MAX"))
    d.offer(nodes_missing_value_tracks_true=d.ints(7 * n_trees, 0, 1))
    d.offer(base_values=d.floats(len(targets)))
    x = d.values([d.int(1, 9), width])
    return [np.where(x > 2, np.nan, x).astype(x.dtype) if x.dtype.kind == "f" else x]
