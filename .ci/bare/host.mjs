// @ts-check
// Runs the WebAssembly module that the first argument names.
import { readFileSync, writeSync } from "node:fs";

const PAGE = 65536;
const HEAP_PAGES = 8192;

const host = {
  /** @type {(byte: number) => void} */
  put: (byte) => void writeSync(1, Uint8Array.of(byte)),
  /** @type {() => never} */
  halt: () => process.exit(1),
};

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
const run = /** @type {(heap: number, heapEnd: number) => void} */ (instance.exports.run);
const heap = memory.grow(HEAP_PAGES) * PAGE;
run(heap, heap + HEAP_PAGES * PAGE);
