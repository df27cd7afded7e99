// @ts-check
// Usage: node wasm.mjs MODULE.wasm
import { readFile } from "node:fs/promises";

/** @typedef {{ sections(): number, matching(simd: boolean): number }} Conformance */

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const run = /** @type {Conformance} */ (instance.exports);

for (const simd of [false, true]) {
  const matching = run.matching(simd);
  console.log(`wasm32 ${simd ? "wide" : "scalar"}: ${matching} of ${run.sections()} digests match`);
  if (matching !== run.sections()) process.exitCode = 1;
}
