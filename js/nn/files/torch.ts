// What torch.save writes: a zip with a pickle, FOLDER/data.pkl, and an entry for each storage, FOLDER/data/KEY.
// Every key, view and storage is checked before any tensor is copied.
import type { NDArray } from "../../core/index.js";
import { show } from "../../shared/show.js";
import { type Bytes, type Checkpoint, markTied, type Weights } from "./arrays.js";
import { badFile } from "./errors.js";
import { damaged, textOf } from "./fields.js";
import { flatten } from "./flatten.js";
import { nameOf, parsePickle, partsOf, type Value } from "./pickle.js";
import { parseView, type View } from "./views.js";
import { type Archive, openZip } from "./zip.js";

/** About what a tensor costs besides its elements. */
const BYTES_FOR_A_TENSOR = 1000;

/**
 * Deflate, shared storages and strides of 0 let a small file stand for much more. So all that is made from it, entries,
 * objects, keys and tensors, is paid for first out of an allowance.
 */
function allowanceFor(file: Bytes): (bytes: number) => void {
  const limit = 2 ** 26 + 32 * file.length;
  let spent = 0;
  return (bytes) => {
    spent += bytes;
    if (spent > limit) badFile(`the file unpacks to over ${limit} bytes, the limit for its size`);
  };
}

/** The folder of the pickle. torch names it after the file, or "archive". */
function folderOf(archive: Archive): string {
  const names = [...archive.keys()];
  const [pickle, another] = names.filter((name) => /(^|\/)data\.pkl$/.test(name));
  if (!pickle || another) {
    const advice = names[0]?.endsWith(".npy")
      ? "torch.save NumPy's arrays as tensors"
      : "unzip it, or torch.save the model's state_dict()";
    badFile(`the zip has ${show(names)}, expected one data.pkl; ${advice}`);
  }
  const folder = pickle.slice(0, -8);
  if (archive.has(`${folder}constants.pkl`)) badFile("the file is TorchScript; torch.save the model's state_dict()");
  return folder;
}

/** A file that is one object of a class would be passed over whole. */
function checkRoot(root: Value): void {
  const [type, items] = partsOf(root);
  if (!type.includes(".") || /^torch\._\w+\._rebuild_/.test(type)) return;
  // Protocol 1 makes an object through a function, which takes its class.
  const name = type.endsWith("._reconstructor") ? nameOf(items[0]) : type;
  const advice = name.startsWith("torch_geometric.data.") ? "data.to_dict()" : "the model's state_dict(), or a dict";
  badFile(`the file is a whole ${show(name)}; torch.save ${advice}`);
}

export async function readTorch(file: Bytes): Promise<Checkpoint> {
  const spend = allowanceFor(file);
  const archive = openZip(file, spend);
  const folder = folderOf(archive);
  const read = (name: string) => (archive.get(folder + name) ?? damaged())();
  const root = parsePickle(await read("data.pkl"), spend);
  checkRoot(root);

  const views = new Map<string, View>();
  const metadata = new Map<string, string | number | boolean>();
  const skipped = new Set<string>();
  const add = <T>(map: Map<string, T>, key: string, value: T) =>
    map.has(key) ? badFile(`two values have the key ${show(key)}`) : map.set(key, value);
  for (const [key, value] of flatten(root, spend)) {
    const view = parseView(key, value);
    if (view) {
      const [storage, reach, byteLength] = view;
      spend(byteLength + BYTES_FOR_A_TENSOR);
      if (reach > (await read(`data/${storage}`)).length) damaged(show(key));
      add(views, key, view);
    } else if (value === undefined || typeof value === "object") skipped.add(key);
    else add(metadata, key, value);
  }

  const order = archive.has(`${folder}byteorder`) ? textOf(await read("byteorder")) : "little";
  if (order !== "little" && order !== "big") damaged();
  const weights: Weights = Object.create(null);
  const firsts = new Map<string, NDArray>();
  for (const [key, [storage, , , copy, place]] of views) {
    weights[key] = copy(await read(`data/${storage}`), order === "big");
    const first = firsts.get(place);
    if (first) markTied(weights[key], first);
    else firsts.set(place, weights[key]);
  }
  return { weights, metadata: Object.fromEntries(metadata), skipped: [...skipped] };
}
