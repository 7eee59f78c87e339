// What the page asks of the point cloud's pipeline and renderers, and what it gets back.

export const NUM_POINTS = 120_000;
/** A mark is a point as it is drawn: x, y, z, its colour's place on the ramp from 0 to 1, and its brightness. */
export const MARK_FLOATS = 5;
/** A point this many metres off the true surface has the ramp's last colour. */
export const WORST_ERROR = 0.03;
/** The ramp runs from blue through white to orange, as red, green and blue from 0 to 1. */
export const RAMP = [
  [0.2, 0.62, 0.95],
  [0.9, 0.92, 0.92],
  [1, 0.48, 0.1],
] as const;

export interface CloudSettings {
  /** In metres. */
  voxelSize: number;
  k: number;
}

export interface CloudReport extends CloudSettings {
  numVoxels: number;
  /** The time of each op, with the little work around it. */
  ms: { unique: number; nearest: number; aggregate: number };
  /** The mean distance from the true surface, in metres. */
  error: { scan: number; thinned: number; smoothed: number };
}

export interface Camera {
  yaw: number;
  pitch: number;
}

/** Runs the pipeline on one back end, and draws the scan on the left of a canvas and the result on its right. */
export interface Cloud {
  update(settings: CloudSettings): Promise<CloudReport>;
  /** Resolves when the next frame may be drawn. */
  draw(camera: Camera): Promise<void> | void;
  dispose(): void;
}

/** The rows of the camera's rotation, and the pixels that a metre takes up. */
export function projection({ yaw, pitch }: Camera, { width, height }: { width: number; height: number }) {
  const [cy, sy, cp, sp] = [Math.cos(yaw), Math.sin(yaw), Math.cos(pitch), Math.sin(pitch)];
  const right = [cy, 0, sy] as const;
  const up = [sy * sp, cp, -cy * sp] as const;
  const toward = [-sy * cp, sp, cy * cp] as const;
  return { right, up, toward, scale: Math.min(width / 2.4, height / 2.15) };
}

/** The width of a drawn point, in metres. */
export function pointSize(voxelSize = 0): number {
  return Math.max(0.007, 0.6 * voxelSize);
}
