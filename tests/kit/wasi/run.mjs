// usage: node --no-turbo-fast-api-calls run.mjs PROGRAM.wasm [ARGUMENT...]
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, returnOnExit: true });

// What tests/kit/attempt.h asks of its host.
const kit = {
  attempt(body) {
    try {
      instance.exports.__indirect_function_table.get(body)();
      return 0;
    } catch (thrown) {
      if (typeof thrown !== "number") throw thrown;
      return thrown;
    }
  },
  abandon(outcome) {
    throw outcome;
  },
};

const imports = { wasi_snapshot_preview1: wasi.wasiImport, kit };
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), imports);
process.exitCode = wasi.start(instance);
