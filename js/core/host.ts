// Node's built-in modules, reached in a way that no bundler follows.

interface NodeWorker {
  on(event: string, listener: (value: unknown) => void): void;
  postMessage(message: unknown): void;
  unref(): void;
  ref(): void;
  terminate(): void;
}

interface Builtins {
  "fs/promises": { readFile(path: string | URL): Promise<Uint8Array<ArrayBuffer>> };
  module: { createRequire(from: string): { resolve(id: string): string } };
  os: { availableParallelism(): number };
  process: { cwd(): string };
  worker_threads: {
    Worker: new (url: URL, options: { execArgv: string[] }) => NodeWorker;
    parentPort: {
      once(event: string, listener: (value: never) => void): void;
      postMessage(message: unknown): void;
    } | null;
  };
}

/** Undefined in a browser. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: string): Builtins[Name] } };
  return process?.getBuiltinModule?.(`node:${name}`);
}
