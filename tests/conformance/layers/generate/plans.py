"""The cases that have an answer.

A `kind` is words joined by "+": what a case must have. The rest comes from the seed.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from corpus import array
from dealer import Dealer
from specs import (
    ACTIVATIONS,
    ACTS,
    AGGRS,
    ATTENDING,
    OMIT,
    Given,
    Options,
    Plan,
    Spec,
)


def in_channels(deal: Dealer, kind: str) -> int | list[int]:
    width = deal.width()
    return [width, width + 1] if "bipartite" in kind else [width, width] if "equal-sizes" in kind else width


def network(deal: Dealer, inputs: int, outputs: int, kind: str = "") -> Spec:
    """Each row's result depends on that row alone."""
    hidden = deal.width() + 1
    first, last = (["linear", {"inChannels": a, "outChannels": b}] for a, b in ((inputs, hidden), (hidden, outputs)))
    style = "function" if "plain" in kind else deal.pick("network", "mlp", "sequential")
    if style == "mlp":
        norm = deal.pick("network.norm", OMIT, None)
        return Spec(
            "mlp", {"act": deal.pick("network.act", *ACTS)}, {"channelList": [inputs, hidden, outputs], "norm": norm}
        )
    if style == "function":
        return Spec(
            "sequential", {"steps": [first, deal.pick("function.act", "relu", "elu", "tanh"), last]}, style=style
        )
    norm = deal.pick(
        "network.step", [], [["batchNorm", {"inChannels": hidden}]], [["layerNorm", {"inChannels": hidden}]]
    )
    return Spec("sequential", {"steps": [first, *norm, deal.pick("network.step.act", *ACTIVATIONS), last]})


def attending(deal: Dealer, layer: str, kind: str, sizes: Options) -> Spec:
    shown = sizes | {"outChannels": deal.between(2, 3), "heads": deal.pick(f"{layer}.heads", OMIT, 2, 3, 2)}
    shown |= deal.picks(layer, bias=(OMIT, True, False))
    options = deal.picks(layer, concat=(OMIT, False))
    if "features" in kind:
        shown["edgeDim"] = 1 if "flat" in kind else deal.between(2, 3)
    if "plain" not in kind:
        options |= deal.picks(layer, dropout=(OMIT, 0.6))
    if layer == "transformerConv":
        # The entries show neither the heads nor, since lin_skip stays, the lack of a root weight.
        heads = shown.pop("heads")
        options["heads"] = 1 if heads is OMIT else heads
        root = {"rootWeight": False} if "no-root" in kind else {}
        return Spec(layer, options | root, shown | ({} if root else deal.picks(layer, beta=(OMIT, True))))
    options |= deal.picks(layer, negativeSlope=(OMIT, deal.fraction(0.3, 0.7)))
    if "bipartite" in kind or "equal-sizes" in kind or "no-loops" in kind:
        options["addSelfLoops"] = False
    elif "features" in kind:
        options |= deal.picks("gat", fillValue=(OMIT, deal.fraction(-2, -0.5), *AGGRS))
    if "plain" not in kind:
        shown |= deal.picks(layer, residual=(OMIT, True))
    return Spec(layer, options | ({"shareWeights": True} if "shared" in kind else {}), shown)


def conv(deal: Dealer, layer: str, kind: str, sizes: Options | None = None) -> tuple[Spec, Any]:
    """A convolution, and the width of its input. "plain" keeps to a layer's commonest options."""
    sizes = sizes or {"inChannels": in_channels(deal, kind), "outChannels": deal.width()}
    channels, outputs = sizes["inChannels"], sizes["outChannels"]
    source = channels[0] if isinstance(channels, list) else channels
    plain = "plain" in kind

    def picks(**choices: Sequence[Any]) -> Options:
        return deal.picks(layer, **choices)

    def aggr() -> Options:
        return (
            {} if plain else {"aggr": deal.pick(f"{layer}.aggr", OMIT, deal.deal(("add", "sum")), "mean", "min", "max")}
        )

    if layer in ATTENDING:
        return attending(deal, layer, kind, sizes), channels
    if layer in ("appnp", "lgConv", "sgConv", "gcnConv"):
        options: Options = {"normalize": False} if "raw" in kind else {}
        options |= {"addSelfLoops": False} if "no-loops" in kind else {}
        if layer == "appnp":
            options |= {"K": deal.between(2, 4), "alpha": deal.fraction(0.1, 0.4)} | picks(dropout=(OMIT, 0.5))
        if layer in ("appnp", "lgConv"):
            return Spec(layer, options), channels
        options |= (
            picks(K=(OMIT, 2, 3)) if layer == "sgConv" else aggr() | ({"improved": True} if "improved" in kind else {})
        )
        return Spec(layer, options, sizes | picks(bias=(OMIT, True, False))), channels
    if layer == "sageConv":
        shown = sizes | picks(bias=(OMIT, True, False), rootWeight=(OMIT, True, False))
        if plain:
            return Spec(layer, deal.picks("sage.plain", aggr=(OMIT, "sum", "max")), shown), channels
        # An all-zero row has no direction, so `normalize` keeps the bias.
        options = aggr() | picks(normalize=(OMIT, True))
        shown |= picks(project=(OMIT, True)) | ({"bias": OMIT} if options["normalize"] is True else {})
        return Spec(layer, options, shown), channels
    if layer == "graphConv":
        return Spec(layer, aggr(), sizes | picks(bias=(OMIT, False))), channels
    if layer in ("ginConv", "gineConv"):
        options = (
            {"nn": network(deal, source, outputs, kind)} | aggr() | ({} if plain else picks(trainEps=(True, OMIT)))
        )
        return Spec(layer, options, {"edgeDim": deal.between(2, 3)} if "projected" in kind else {}), source
    if layer == "nnConv":
        shown = (
            sizes
            | {"outChannels": deal.between(2, 3)}
            | picks(bias=(OMIT, True, False), rootWeight=(OMIT, True, False))
        )
        return Spec(layer, {"nn": network(deal, 3, source * shown["outChannels"])} | aggr(), shown), channels
    if layer in ("edgeConv", "dynamicEdgeConv"):
        k = {} if layer == "edgeConv" else {"k": 7 if "small-clouds" in kind else deal.between(2, 3)}
        return Spec(layer, {"nn": network(deal, 2 * source, outputs, kind)} | k | aggr()), source
    shown = (
        sizes | {"numRelations": deal.between(4, 5)} | picks(bias=(OMIT, True, False), rootWeight=(OMIT, True, False))
    )
    shown |= {"numBases": deal.between(2, 3)} if "bases" in kind else {}
    shown |= {"inChannels": 6, "outChannels": 4, "numBlocks": 2} if "blocks" in kind else {}
    return Spec("rgcnConv", picks(aggr=(OMIT, "mean", "sum", "add")), shown), shown["inChannels"]


def conv_plan(deal: Dealer, layer: str, kind: str) -> Plan:
    (spec, channels), graph = conv(deal, layer, kind), deal.graph(kind)
    x = deal.nodes(graph, channels)
    args = [x, graph]
    if "weights" in kind:
        # Of a node's loops only the last counts, yet torch gives each of them that one's gradient.
        args.append(replace(deal.per_edge(graph), has_gradient="repeated-loop" not in kind))
    elif "features" in kind:
        args.append(deal.per_edge(graph) if "flat" in kind else deal.per_edge(graph, spec.shown["edgeDim"]))
    elif layer in ("gineConv", "nnConv"):
        args.append(deal.per_edge(graph, 3 if layer == "nnConv" else spec.shown.get("edgeDim", channels)))
    elif layer == "rgcnConv":
        used = deal.rng.permutation(spec.shown["numRelations"])[1:]
        args.append(Given(deal.integers(np.where(graph.real, deal.rng.choice(used, len(graph.real)), -1)), graph.real))
    elif layer == "dynamicEdgeConv":
        args = [x, *deal.batch(x.values.shape[0], "one-graph" if kind == "one-cloud" else "sized")[:1]]
    stored_as = next((word for word in kind.split("+") if "float" in word), "float32")
    return Plan(kind, spec, args, False if "plain" in kind else None, "attention" in kind, stored_as=stored_as)


CONVS = {
    "gcnConv": "plain plain+weights+improved plain+improved plain+weights+no-loops plain+raw+weights "
    "plain+no-edges plain+no-nodes plain+weights+repeated-loop weights+padding raw padding+float16 weights",
    "sageConv": "plain plain+no-edges plain+bfloat16 bipartite equal-sizes padding bipartite+padding options",
    "graphConv": "options weights bipartite+weights equal-sizes weights+padding",
    "sgConv": "options weights+no-loops weights+padding",
    "appnp": "options weights+no-loops raw+weights weights+padding",
    "lgConv": "options weights+padding raw+weights",
    "gatConv": "plain plain+no-loops plain+repeated-loop+float64 features features+flat "
    "features+attention+repeated-loop features+padding+attention "
    "bipartite+features equal-sizes+attention no-edges+no-loops",
    "gatv2Conv": "options shared features features+attention features+padding bipartite+features+attention "
    "shared+features+no-loops equal-sizes+padding",
    "transformerConv": "options features+attention bipartite+features no-root+equal-sizes "
    "features+padding+attention no-edges",
    "ginConv": "plain plain+no-edges options bipartite padding equal-sizes+float16",
    "gineConv": "options projected bipartite+projected projected+padding equal-sizes",
    "nnConv": "options bipartite padding equal-sizes no-edges",
    "edgeConv": "plain bipartite padding neighbors equal-sizes no-edges",
    "dynamicEdgeConv": "one-cloud clouds small-clouds",
    "rgcnConv": "options bases blocks bases+padding",
}


def basic_gnn(deal: Dealer, name: str) -> Spec:
    options = {"conv": name.removesuffix("v2")} | deal.picks(
        "basicGnn", act=ACTS, actFirst=(OMIT, True), dropout=(OMIT, 0.5), jk=(OMIT, OMIT, "last", "cat", "max")
    )
    shown = {"inChannels": deal.width(), "hiddenChannels": 4 if name.startswith("gat") else deal.between(3, 5)}
    shown |= deal.picks(
        "basicGnn",
        numLayers=(2, 2, 3),
        outChannels=(OMIT, 3, 2),
        norm=(OMIT, "batch_norm", "batchNorm", "layer_norm", "layerNorm", "graph_norm", "graphNorm"),
    )
    if name == "gcn":
        options |= deal.picks("basicGnn", addSelfLoops=(OMIT, False))
    elif name == "sage":
        options |= deal.picks("basicGnn", aggr=("add", "max"))
    elif name == "gin":
        options |= deal.picks("basicGnn", trainEps=(OMIT, True))
    else:
        shown |= {"heads": 2, "v2": True if name == "gatv2" else OMIT} | deal.picks("basicGnn", edgeDim=(OMIT, 2))
    return Spec("basicGnn", options, shown)


def basic_gnn_plan(deal: Dealer, name: str, kind: str) -> Plan:
    spec, graph = basic_gnn(deal, name), deal.graph(kind)
    if kind == "one-layer":
        spec = replace(spec, shown=spec.shown | {"numLayers": 1})
    extra = dict(
        zip(("batch", "size"), deal.batch(graph.sizes["numNodes"], "sized" if kind == "batch" else "one-graph"))
    )
    if kind == "batch":
        spec = replace(spec, shown=spec.shown | {"norm": deal.pick("basicGnn.batch", "layer_norm", "graphNorm")})
    if name == "gcn" and kind != "one-layer":
        extra["edgeWeight"] = deal.per_edge(graph)
    if "edgeDim" in spec.shown:
        extra["edgeAttr"] = deal.per_edge(graph, spec.shown["edgeDim"])
    return Plan(
        f"{name}+{kind}", spec, [deal.nodes(graph, spec.shown["inChannels"]), graph, *([extra] if extra else [])]
    )


def sch_net_plan(deal: Dealer, kind: str, options: Options) -> Plan:
    sizes = {
        "hiddenChannels": deal.between(4, 5),
        "numFilters": 3,
        "numInteractions": 2,
        "numGaussians": deal.between(5, 7),
    }
    batch = deal.batch(12, kind)
    z, pos = Given(deal.integers(deal.rng.choice([1, 6, 7, 8, 9, 99], 12))), deal.floats(12, 3)
    return Plan(kind, Spec("schNet", options, sizes), [z, pos, *batch])


def hetero_plan(deal: Dealer, style: str, aggr: Any) -> Plan:
    """Papers get three relations, one of them from a type of as many nodes. Venues only send."""
    counts, widths = {"paper": 9, "author": 9, "venue": 5}, {"paper": 3, "author": deal.deal((2, 4)), "venue": 2}
    hosts = {"to_hetero": "is-home to", "": "hosts.v2", "older-keys": "hosts"}[style]
    relations = [
        ["author", "writes", "paper"],
        ["paper", "cites", "paper"],
        ["paper", "rev_writes", "author"],
        ["venue", hosts, "paper"],
    ]
    relations = [relations[i] for i in deal.rng.permutation(4)]
    if style == "to_hetero":  # It copies one layer for every relation.
        widths = dict.fromkeys(counts, 3)
        convs = [conv(deal, "sageConv", "", {"inChannels": [3, 3], "outChannels": 3})[0]] * 4
    else:
        convs = [relation_conv(deal, src == dst, [widths[src], widths[dst]]) for src, _, dst in relations]
    graphs = []
    for src, _, dst in relations:
        graph = deal.graph(deal.pick("hetero.graph", "", "", "padding"), (counts[src], counts[dst]))
        graphs.append(replace(graph, sizes={"numNodes": counts[src]}) if src == dst else graph)
    nodes = {name: deal.floats(counts[name], widths[name]) for name in counts}
    spec = Spec("heteroConv", {"relations": relations, "conv": convs, "aggr": aggr}, style=style)
    label = f"{style or 'HeteroConv'}+{'default' if aggr is OMIT else aggr}"
    return Plan(label, spec, [nodes, graphs], rename=older_hetero if style == "older-keys" else None)


def relation_conv(deal: Dealer, one_type: bool, widths: list[int]) -> Spec:
    layer = "gcnConv" if one_type else deal.pick("hetero.conv", "sageConv", "graphConv", "gatConv")
    options = {"addSelfLoops": False} if layer == "gatConv" else {}
    return Spec(layer, options, {"inChannels": widths[0] if one_type else widths, "outChannels": 3})


def older_hetero(key: str) -> list[str]:
    return [re.sub(r"<(.*)>", lambda match: match[1].replace("___", "__"), key)]


def older_gat(key: str) -> list[str]:
    return ["lin_src.weight", "lin_dst.weight"] if key == "lin.weight" else [key]


def mlp(deal: Dealer, norm: Any) -> Spec:
    options = deal.picks("mlp", act=ACTS, actFirst=(OMIT, True), plainLast=(OMIT, False), dropout=(OMIT, 0.3))
    widths = [deal.width() + 1 for _ in range(deal.between(3, 4))]
    return Spec("mlp", options, {"channelList": widths, "norm": norm} | deal.picks("mlp", bias=(OMIT, OMIT, False)))


def dense_plans(deal: Dealer) -> Iterator[Plan]:
    for label, bias, stored_as in (
        ("bias", OMIT, "float32"),
        ("no-bias", False, "float32"),
        ("float64", True, "float64"),
    ):
        spec = Spec("linear", {}, {"inChannels": deal.width(), "outChannels": deal.width(), "bias": bias})
        yield Plan(label, spec, [deal.floats(11, spec.shown["inChannels"])], stored_as=stored_as)
    for shape in ((13,), (4, 3)):
        spec = Spec("embedding", {}, {"numEmbeddings": 9, "embeddingDim": deal.width()})
        yield Plan(f"rank{len(shape)}", spec, [Given(deal.integers(deal.rng.integers(0, 9, shape)))])
    for norm, kind in (
        (OMIT, "one-graph"),
        (None, "one-graph"),
        ("layer_norm", "one-graph"),
        ("layerNorm", "batch"),
        ("graph_norm", "gaps"),
    ):
        spec = mlp(deal, norm)
        label = f"{'default' if norm is OMIT else norm or 'no-norm'}+{kind}"
        yield Plan(label, spec, [deal.floats(12, spec.shown["channelList"][0]), *deal.batch(12, kind)])
    spec = mlp(deal, "batchNorm")
    yield Plan(
        "older-keys",
        spec,
        [deal.floats(12, spec.shown["channelList"][0])],
        False,
        rename=lambda key: [key.replace(".module", "")],
    )

    acts = [str(name) for name in deal.rng.permutation(list(ACTIVATIONS))]
    extras = {
        "dropout": ["dropout", {"p": 0.4}],
        "batchNorm": ["batchNorm", {"inChannels": 5, "eps": deal.fraction(0.1, 0.4)}],
        "layerNorm": ["layerNorm", {"inChannels": 5}],
        "slope": ["leakyRelu", {"negativeSlope": deal.fraction(0.1, 0.4)}],
    }
    for label, extra in extras.items():
        steps = [
            ["linear", {"inChannels": 3, "outChannels": 5}],
            extra,
            ["linear", {"inChannels": 5, "outChannels": 4, "bias": False}],
            acts.pop(),
            ["linear", {"inChannels": 4, "outChannels": 3}],
            acts.pop(),
        ]
        yield Plan(label, Spec("sequential", {"steps": steps}), [deal.floats(11, 3)])


def norm_plans(deal: Dealer) -> Iterator[Plan]:
    """Each has a large `eps`, or inputs so small that the default one shows."""

    def plan(layer: str, label: str, options: Options, style: str = "", kind: str = "one-graph") -> Plan:
        width, eps = deal.width() + 1, deal.pick(f"{layer}.eps", OMIT, deal.fraction(0.1, 0.4))
        scale = 0.004 if eps is OMIT else 1
        spec = Spec(layer, options | {"eps": eps}, {"inChannels": width}, style)
        return Plan(label, spec, [deal.floats(12, width, scale=scale), *deal.batch(12, kind)], scale=scale)

    yield plan("batchNorm", "torch", {}, "torch")
    yield plan("batchNorm", "pyg", {"momentum": 0.3})
    yield replace(plan("batchNorm", "training+torch", {}, "torch"), training=True)
    yield replace(plan("batchNorm", "training+pyg", {"momentum": deal.fraction(0.3, 0.8)}), training=True)
    yield plan("layerNorm", "node+torch", {"mode": "node"}, "torch")
    yield plan("layerNorm", "node+sized", {"mode": "node"}, kind="sized")
    for kind in ("one-graph", "batch", "gaps"):
        yield plan("layerNorm", f"graph+{kind}", {"mode": "graph"}, kind=kind)
        yield plan("graphNorm", kind, {}, kind=kind)

    inner = Spec("mlp", {"act": "tanh"}, {"channelList": [3, 5, 4]})
    yield Plan("training", replace(inner, options={"plainLast": False}), [deal.floats(12, 3)], training=True)
    graph = deal.graph()
    yield Plan(
        "training", Spec("ginConv", {"nn": inner, "trainEps": True}), [deal.nodes(graph, 3), graph], training=True
    )
    model = Spec(
        "basicGnn", {"conv": "sage"}, {"inChannels": 3, "hiddenChannels": 5, "numLayers": 2, "norm": "batch_norm"}
    )
    yield Plan("training", model, [deal.nodes(graph, 3), graph], training=True)


def model_plans(deal: Dealer) -> Iterator[Plan]:
    for name in ("gcn", "sage", "gat", "gatv2", "gin"):
        for kind in ("batch", deal.pick("basicGnn.kind", "options", "padding")):
            yield basic_gnn_plan(deal, name, kind)
    yield basic_gnn_plan(deal, deal.deal(("gcn", "sage", "gin")), "one-layer")
    graph, sizes = deal.graph(), {"inChannels": 3, "hiddenChannels": 6, "numLayers": 2, "outChannels": 2, "heads": 3}
    yield Plan(
        "gat+last-layer-averages", Spec("basicGnn", {"conv": "gat"}, sizes), [deal.nodes(graph, 3), graph], False
    )

    yield sch_net_plan(deal, "one-graph", {})
    scaled = {"mean": deal.fraction(-2, -0.5), "std": deal.fraction(1.5, 3)}
    yield sch_net_plan(deal, "batch", {"cutoff": deal.fraction(2, 3), "readout": "mean"} | scaled)
    yield sch_net_plan(deal, "sized", {"cutoff": deal.fraction(3.5, 5), "readout": "add", "maxNumNeighbors": 2})
    masses = {"atomic_mass": array(deal.rng.uniform(1, 295, 119), "float64")}
    yield replace(
        sch_net_plan(deal, "one-graph", {"cutoff": 2.5}), label="older-keys", rename=lambda key: [key], dropped=masses
    )

    aggrs = [("mean", "min", "max")[i] for i in deal.rng.permutation(3)]
    for style, aggr in (
        ("", OMIT),
        ("", aggrs[0]),
        ("to_hetero", "sum"),
        ("to_hetero", aggrs[1]),
        ("older-keys", aggrs[2]),
    ):
        yield hetero_plan(deal, style, aggr)
    for reduce in ("sum", "mean", "min", "max", deal.deal(("mean", "max"))):
        kind = deal.pick("globalPool", "one-graph", "batch", "sized", "gaps", "unsorted")
        batch = deal.batch(12, kind)
        if kind == "unsorted":
            batch[0] = Given(deal.integers(deal.rng.permutation(batch[0].values.values)))
        options = {"reduce": reduce} | dict(zip(("batch", "size"), batch))
        yield Plan(f"{reduce}+{kind}", Spec("globalPool"), [deal.floats(12, deal.width()), options])


def conv_plans(deal: Dealer) -> Iterator[Plan]:
    for layer, kinds in CONVS.items():
        yield from (conv_plan(deal, layer, kind) for kind in kinds.split())
    yield replace(conv_plan(deal, "gatConv", "plain"), label="older-keys", rename=older_gat)
