import { type Loaded, positions } from "../state/graph";
import { GraphView, type GraphViewProps } from "./graph-view";

type Props = Omit<GraphViewProps, "part" | "positions" | "names" | "edges"> & { loaded: Loaded };

/** The graph that the user chose, as far as its layout has got. */
export function CurrentGraph({ loaded: { graph, part }, ...rest }: Props) {
  const edges = graph.directed ? "directed" : "undirected";
  return <GraphView part={part} positions={positions.value} names={graph.names} edges={edges} {...rest} />;
}
