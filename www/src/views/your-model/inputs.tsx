import { clip, shapeText } from "../../format";
import type { Report } from "../../onnx/job";
import { TableHead } from "../../ui/controls";

/** Says where the numbers of each input came from. */
export function Inputs({ report: { inputs, unused }, fileName }: { report: Report; fileName?: string }) {
  return (
    <div class="working inputs">
      <table aria-label="Inputs">
        <TableHead titles={["Input", "Shape", "From"]} />
        <tbody>
          {inputs.map(({ name, shape, origin }) => (
            <tr key={name}>
              <th scope="row">
                <code>{name}</code>
              </th>
              <td>{shapeText(shape)}</td>
              <td class="origin">{origin}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {unused.length > 0 && (
        <p class="fault">
          Not used from {fileName}: {clip(unused.join(", "), 200)}. A tensor must fit an input on this graph, and the
          edges always come from the graph.
        </p>
      )}
    </div>
  );
}
