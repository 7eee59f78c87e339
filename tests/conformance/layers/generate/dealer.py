"""Seeded options, graphs and inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from corpus import Array, array
from draw import Draw
from specs import Edges, Given, Options


class Dealer(Draw):
    def pick(self, topic: str, *choices: Any) -> Any:
        """Deals from the topic's own deck."""
        return choices[self.deal([(topic, i) for i in range(len(choices))])[1]]

    def picks(self, topic: str, **choices: Sequence[Any]) -> Options:
        return {name: self.pick(f"{topic}.{name}", *values) for name, values in choices.items()}

    def width(self) -> int:
        return self.deal((2, 3, 3, 4, 5, 5, 6, 7))

    def fraction(self, low: float, high: float) -> float:
        return round(float(self.rng.uniform(low, high)), 2)

    def floats(self, *shape: int, scale: float = 1) -> Given:
        return Given(array(self.rng.normal(0.2, 1, shape) * scale))

    def integers(self, values: np.ndarray) -> Array:
        return array(values, self.deal(("int64", "int32")))

    def graph(self, kind: str = "", sizes: tuple[int, int] | None = None) -> Edges:
        """With loops, repeated edges, and nodes that are isolated, only send and only receive."""
        rows = self.between(10, 13)
        sources, targets = sizes or (rows, rows - 3 if "bipartite" in kind else rows)
        bipartite = sizes is not None or "bipartite" in kind or "equal-sizes" in kind
        ends = [self.rng.permutation(count) for count in (sources, targets)]
        senders, receivers = ends[0][2:], ends[1][2:] if bipartite else np.delete(ends[0], [0, 2])
        index = np.stack([self.rng.choice(senders, sources + 7), self.rng.choice(receivers, sources + 7)])
        index = index[:, index[0] != index[1]]
        loops = self.rng.permutation(np.intersect1d(senders, receivers))[:2]
        loops = np.concatenate([loops, loops[:1]]) if "repeated-loop" in kind else loops
        index = np.concatenate([index, index[:, :2], np.stack([loops, loops])], axis=1)
        if "padding" in kind:
            node = receivers[0]
            index = np.concatenate(
                [index, [[-1, senders[0], -1, sources, senders[1]], [-1, -1, node, node, targets]]], axis=1
            )
        index = index[:, self.rng.permutation(index.shape[1])]
        if "no-edges" in kind or "no-nodes" in kind:
            index = index[:, :0]
        if "no-nodes" in kind:
            sources = targets = 0
        form = self.deal(("ends", "edgeIndex"))
        if "neighbors" in kind:
            table = np.where(self.rng.random((targets, 3)) < 0.25, -1, self.rng.choice(senders, (targets, 3)))
            table[ends[1][0]] = -1
            index, form = np.stack([table.ravel(), np.arange(targets).repeat(3)]), "neighbors"
        real = ((index >= 0) & (index < [[sources], [targets]])).all(axis=0)
        return Edges(index, {"numSrc": sources, "numDst": targets} if bipartite else {"numNodes": sources}, real, form)

    def nodes(self, graph: Edges, channels: int | list[int]) -> Any:
        if "numNodes" in graph.sizes:
            return self.floats(graph.sizes["numNodes"], channels)
        widths = channels if isinstance(channels, list) else [channels] * 2
        return {"pair": [self.floats(rows, width) for rows, width in zip(graph.sizes.values(), widths)]}

    def per_edge(self, graph: Edges, *width: int) -> Given:
        """Features, or with no width positive weights. A padding edge holds NaN."""
        shape = (len(graph.real), *width)
        values = self.rng.normal(0, 1, shape) if width else self.rng.uniform(0.2, 2, shape)
        values[~graph.real] = np.nan
        return Given(array(values), graph.real)

    def batch(self, rows: int, kind: str) -> list[Any]:
        """[], [batch] or [batch, size]. With "gaps", one graph in the middle and the last have no nodes."""
        if kind == "one-graph":
            return []
        counts = 3 + self.rng.multinomial(rows - 9, [1 / 3] * 3)
        batch = self.integers(np.repeat([0, 2, 3] if kind == "gaps" else [0, 1, 2], counts))
        return [Given(batch, on_host=True)] if kind == "batch" else [Given(batch), 5 if kind == "gaps" else 3]
