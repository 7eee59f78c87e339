// Tells the two formats apart, and reads torch.save's: a zip with a pickle, FOLDER/data.pkl, and an entry for each
// storage, FOLDER/data/KEY. Every key, view and storage is checked before any tensor is copied.
import { show } from "../../core/show.js";
import { type Bytes, viewOf, type Weights } from "./arrays.js";
import { textOf } from "./cursor.js";
import { badFile, blame } from "./errors.js";
import { flatten } from "./flatten.js";
import { hintFor, OTHER_FORMATS, startOf, WRONG_DOWNLOADS } from "./mistakes.js";
import { isThing, nameOf, parsePickle, type Value } from "./pickle.js";
import { parseSafetensors } from "./safetensors.js";
import { copyView, parseView, type View } from "./views.js";
import { type Archive, openZip } from "./zip.js";

type Scalar = string | number | boolean;

/** What `readCheckpoint` finds in a file. Nested keys are joined by ".". */
export interface Checkpoint {
  /** The tensors, as contiguous copies in an object with no prototype. */
  weights: Weights;
  /** The strings, numbers and booleans. An integer that a number cannot hold exactly is its decimal digits. */
  metadata: Record<string, string | number | boolean>;
  /** The keys of what was passed over: objects of other classes, and tensors that are not dense. */
  skipped: string[];
}

/** Deflate, shared storages and strides of 0 let a small file stand for much more. This is how many bytes it may. */
const roomFor = (file: Bytes): number => 2 ** 26 + 32 * file.length;

const isScalar = (value: unknown): value is Scalar => value !== undefined && typeof value !== "object";

const SAVE_STATE = "torch.save(model.state_dict(), path)";

/** The folder of the pickle. torch names it after the file, or "archive". */
function folderOf(archive: Archive): string {
  const names = [...archive.keys()];
  const [pickle, another] = names.filter((name) => /(^|\/)data\.pkl$/.test(name));
  if (!pickle || another) {
    if (names[0]?.endsWith(".npy")) badFile("this is NumPy's npz; torch.save the arrays as tensors");
    badFile(`this zip is not from torch.save: it starts with ${show(names[0])}. Unzip it, or use ${SAVE_STATE}`);
  }
  const folder = pickle.slice(0, -"data.pkl".length);
  if (archive.has(`${folder}constants.pkl`)) badFile(`this is TorchScript; use ${SAVE_STATE}`);
  return folder;
}

/** A file that is one object of a class would be passed over whole. */
function checkRoot(root: Value): void {
  if (!isThing(root) || !root.type.includes(".") || /^torch\._\w+\._rebuild_/.test(root.type)) return;
  // Protocol 1 makes objects through a function, which takes the class.
  const name = (root.type.endsWith("._reconstructor") && nameOf(root.items[0])) || root.type;
  const advice = name.startsWith("torch_geometric.data.")
    ? "torch.save(data.to_dict(), path)"
    : `a dict of tensors, or ${SAVE_STATE}`;
  badFile(`the file holds a whole ${show(name)}, which only Python can rebuild; use ${advice}`);
}

async function readTorch(file: Bytes): Promise<Checkpoint> {
  const room = roomFor(file);
  const archive = openZip(file, room);
  const folder = folderOf(archive);
  const read = (name: string) => archive.get(folder + name)?.() ?? badFile(`the zip lacks ${show(folder + name)}`);
  const root = parsePickle(await read("data.pkl"));
  checkRoot(root);

  const views = new Map<string, View>();
  const metadata = new Map<string, Scalar>();
  const skipped = new Set<string>();
  const add = <T>(map: Map<string, T>, key: string, value: T) =>
    map.has(key) ? badFile(`two values have the key ${show(key)} once flattened; rename one`) : map.set(key, value);
  let total = 0;
  for (const [key, value] of flatten(root)) {
    const view = parseView(key, value);
    if (view) add(views, key, view);
    else if (isScalar(value)) add(metadata, key, value);
    else skipped.add(key);
    total += view?.byteLength ?? 0;
    if (total > room) badFile(`the tensors take over ${room} bytes, the limit for a file of its size`);
  }

  const storages = new Map<string, Bytes>();
  for (const [key, { storage, reach }] of views) {
    const bytes = storages.get(storage) ?? (await read(`data/${storage}`));
    if (reach > bytes.length)
      badFile(`${show(key)} needs ${reach} bytes of storage, but there are only ${bytes.length}`);
    storages.set(storage, bytes);
  }

  const order = archive.has(`${folder}byteorder`) ? textOf(await read("byteorder")) : "little";
  if (order !== "little" && order !== "big") badFile(`the byte order is ${show(order)}`);
  const weights: Weights = Object.create(null);
  for (const [key, view] of views) weights[key] = copyView(view, storages.get(view.storage) as Bytes, order === "big");
  return { weights, metadata: Object.fromEntries(metadata), skipped: [...skipped] };
}

/**
 * Reads a safetensors file, or what `torch.save` has written since torch 1.6. Nested dicts, lists and tuples flatten:
 * `{"model": state_dict, "epoch": 3}` gives weights such as "model.conv1.bias", and the metadata `{epoch: 3}`. None is
 * left out, and a lone tensor has the key "". Nothing in the file is run. `bytes` may be changed once the call returns.
 * A damaged file, a whole model or another format is BAD_FILE, with a message that says what to do instead.
 */
export async function readCheckpoint(bytes: ArrayBuffer | Uint8Array): Promise<Checkpoint> {
  try {
    const file = viewOf(bytes);
    const start = startOf(file);
    // A header's length can look like the start of any format, so safetensors is told by the "{" that follows it.
    if (/^.{4}\0{4}\s*\{/s.test(start)) {
      const [weights, all] = parseSafetensors(file);
      const scalars = Object.entries(all).filter((entry): entry is [string, Scalar] => isScalar(entry[1]));
      return { weights, metadata: Object.fromEntries(scalars), skipped: [] };
    }
    // A zip is read across awaits, so from a copy.
    if (start.startsWith("PK")) return await readTorch(file.slice());
    const hint = hintFor(file, [...OTHER_FORMATS, ...WRONG_DOWNLOADS]);
    badFile(
      file.length
        ? `the file is neither safetensors nor torch.save's zip${hint}`
        : "the file is empty; check the download",
    );
  } catch (error) {
    blame("readCheckpoint", error);
  }
}
