"""The models of export.py. A row is: how to make it, its inputs, and how to call it if not in their order."""

import torch
from torch.nn import LayerNorm, Linear, Module, ModuleList, ReLU, Sequential, SiLU
from torch_geometric import nn

F, D = 8, 5
DEGREES = torch.tensor([1, 4, 6, 3, 1])


def mlp(inputs, outputs=F, act=ReLU):
    return Sequential(Linear(inputs, F), act(), Linear(F, outputs))


def sum_into(rows, index, like):
    return like.new_zeros(like.shape[0], rows.shape[1]).scatter_add(0, index[:, None].expand_as(rows), rows)


class Equivariant(Module):
    """Moves points along the lines between them, by amounts that depend on distances alone."""

    def __init__(self):
        super().__init__()
        self.edge, self.move, self.node = mlp(2 * F + 1, act=SiLU), mlp(F, 1, SiLU), mlp(2 * F, act=SiLU)

    def forward(self, x, pos, edge_index):
        src, dst = edge_index
        line = pos[dst] - pos[src]
        message = self.edge(torch.cat([x[dst], x[src], line.pow(2).sum(1, keepdim=True)], 1))
        moved = pos + sum_into(line * self.move(message).tanh(), dst, pos)
        return torch.cat([x + self.node(torch.cat([x, sum_into(message, dst, x)], 1)), moved], 1)


class Simulator(Module):
    """Two rounds in which edges and nodes both keep a state."""

    def __init__(self):
        super().__init__()
        self.encode = mlp(D)
        self.edges = ModuleList(Sequential(mlp(3 * F), LayerNorm(F)) for _ in range(2))
        self.nodes = ModuleList(Sequential(mlp(2 * F), LayerNorm(F)) for _ in range(2))

    def forward(self, x, edge_index, edge_attr):
        (src, dst), state = edge_index, self.encode(edge_attr)
        for edge, node in zip(self.edges, self.nodes):
            state = state + edge(torch.cat([x[src], x[dst], state], 1))
            x = x + node(torch.cat([x, sum_into(state, dst, x)], 1))
        return x


def pooled(layer, x, batch):
    return layer(x, batch, dim_size=3)


G = "x edge_index"
ZOO = {
    "gcn": (lambda: nn.GCN(F, F, 2, 4), G),
    "gcn-weighted": (lambda: nn.GCNConv(F, F, improved=True), f"{G} edge_weight"),
    "sage": (lambda: nn.GraphSAGE(F, F, 2, 4, norm="batch_norm"), G),
    "gat": (lambda: nn.GAT(F, F, 2, 4, heads=2, act="elu"), G),
    "gatv2": (lambda: nn.GATv2Conv(F, 4, heads=2, edge_dim=D), f"{G} edge_attr"),
    "gin": (lambda: nn.GIN(F, F, 2, 4, jk="cat"), G),
    "transformer": (lambda: nn.TransformerConv(F, 4, heads=2, beta=True, edge_dim=D), f"{G} edge_attr"),
    "edge-conv": (lambda: nn.EdgeConv(mlp(2 * F)), G),
    "cheb": (lambda: nn.ChebConv(F, F, 3), G),
    "gated-graph": (lambda: nn.GatedGraphConv(F, 2), G),
    "res-gated": (lambda: nn.ResGatedGraphConv(F, F), G),
    "agnn": (nn.AGNNConv, G),
    "arma": (lambda: nn.ARMAConv(F, F, 2, 2), G),
    "ssg": (lambda: nn.SSGConv(F, F, 0.1, 2), G),
    "mf": (lambda: nn.MFConv(F, F, 3), G),
    "rgcn": (lambda: nn.RGCNConv(F, F, 3, num_bases=2), f"{G} edge_type"),
    "signed": (lambda: nn.SignedConv(F, F, True), G, lambda m, x, e: m(x, e, e.flip(0))),
    "point-net": (lambda: nn.PointNetConv(mlp(F + 3), mlp(F)), "x pos edge_index"),
    "gmm": (lambda: nn.GMMConv(F, F, D, 3), f"{G} edge_attr"),
    "cg": (lambda: nn.CGConv(F, D, batch_norm=True), f"{G} edge_attr"),
    "feast": (lambda: nn.FeaStConv(F, F, 2), G),
    "hypergraph": (lambda: nn.HypergraphConv(F, F), G, lambda m, x, e: m(x, e, num_edges=x.shape[0])),
    "pna": (
        lambda: nn.PNAConv(
            F, F, ["mean", "min", "max", "std"], ["identity", "amplification", "attenuation"], DEGREES, D, 2
        ),
        f"{G} edge_attr",
    ),
    "gen": (lambda: nn.GENConv(F, F, edge_dim=D, learn_t=True, msg_norm=True), f"{G} edge_attr"),
    "wl-continuous": (nn.WLConvContinuous, f"{G} edge_weight"),
    "super-gat": (lambda: nn.SuperGATConv(F, 4, 2), G),
    "eg": (lambda: nn.EGConv(F, F, ["symnorm", "max"], 2, 2), G),
    "general": (lambda: nn.GeneralConv(F, F, D, attention=True, heads=2, l2_normalize=True), f"{G} edge_attr"),
    "point-gnn": (lambda: nn.PointGNNConv(mlp(F, 3), mlp(F + 3), mlp(F)), "x pos edge_index"),
    "gps": (lambda: nn.GPSConv(F, nn.GINConv(mlp(F)), heads=2), G),
    "dir-gnn": (lambda: nn.DirGNNConv(nn.SAGEConv(F, F)), G),
    "hetero": (
        lambda: nn.HeteroConv({("a", "to", "b"): nn.SAGEConv((F, 3), F), ("b", "to", "b"): nn.GraphConv(3, F)}),
        "x pos edge_index",
        lambda m, x, pos, e: m({"a": x, "b": pos}, {("a", "to", "b"): e, ("b", "to", "b"): e.flip(0)})["b"],
    ),
    "attentive-fp": (lambda: nn.AttentiveFP(F, F, 2, D, 2, 2), f"{G} edge_attr batch"),
    "link-decoder": (nn.InnerProductDecoder, G),
    "graph-norm": (lambda: nn.GraphNorm(F), "x batch", lambda m, x, b: m(x, b, 3)),
    "pair-norm": (nn.PairNorm, "x"),
    "mean-pool": (lambda: Linear(F, 2), "x batch", lambda m, x, b: m(nn.global_mean_pool(x, b)).log_softmax(-1)),
    "softmax-pool": (lambda: nn.aggr.SoftmaxAggregation(learn=True), "x batch", pooled),
    "set2set": (lambda: nn.aggr.Set2Set(F, 2), "x batch", pooled),
    "top-k-pool": (lambda: nn.TopKPooling(F, 0.5), G, lambda m, x, e: m(x, e)[0]),
    "dense-gcn": (lambda: nn.DenseGCNConv(F, F), "x adj"),
    "diff-pool": (lambda: Linear(F, 3), "x adj", lambda m, x, adj: nn.dense_diff_pool(x, adj, m(x))[0]),
    "equivariant": (Equivariant, "x pos edge_index"),
    "simulator": (Simulator, f"{G} edge_attr"),
}
