import { type CloudReport, NUM_POINTS } from "../../cloud/settings";
import { count, milliseconds } from "../../format";
import { TableHead } from "../../ui/controls";

/** What each op made, how long it took, and how much noise is left after it. */
export function Report({ report: { numVoxels, k, ms, error } }: { report: CloudReport }) {
  const rows = [
    { op: "scan", made: count(NUM_POINTS, "point"), noise: error.scan },
    { op: "unique", made: count(numVoxels, "voxel"), time: ms.unique, noise: error.thinned },
    { op: "nearest", made: count(numVoxels * Math.min(k, numVoxels), "edge"), time: ms.nearest },
    { op: "aggregate", made: count(numVoxels, "point"), time: ms.aggregate, noise: error.smoothed },
  ];
  return (
    <div class="working cloud-report">
      <table aria-label="Steps">
        <TableHead titles={["Step", "Gives", "Time", "Noise"]} />
        <tbody>
          {rows.map(({ op, made, time, noise }) => (
            <tr key={op}>
              <th scope="row">{time === undefined ? op : <code>{op}</code>}</th>
              <td class="made">{made}</td>
              <td class="time">{time !== undefined && milliseconds(time)}</td>
              <td class="noise">{noise !== undefined && `${(1000 * noise).toFixed(2)} mm`}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
