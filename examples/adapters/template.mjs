// An adapter for an asynchronous engine, in JavaScript or TypeScript. Copy it, and put your own
// engine into `moves`. For TypeScript, name it .mts and run it with tsx in place of node.
//
//     rulespec oracle export classic --lang javascript -o rules.cjs
//     rulespec conform classic -- node template.mjs

import { realpathSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const isMain = process.argv[1] && realpathSync(process.argv[1]) === fileURLToPath(import.meta.url);
// Standard output is for the answers. The engine is imported after this, as it may log as it loads.
if (isMain) console.log = console.info = console.debug = console.error;
const { default: rules } = await import("./rules.cjs"); // stands in for your engine

// Set your engine to the position, and play each legal move on a copy of it.
//
// position: {pieces: [[0, 0, 5, 41], ...], turn: 0}. A piece's number is its progress: 0 in the
// yard, 1 on its own start field, and so on into the goal. Counters such as `sixes` stand beside.
// Return [{from: 5, to: 8, next: position}, ...], with null twice for a forced pass, and [] if
// the game is over.
export async function moves(position, roll) {
  return await rules.moves(position, roll);
}

async function answer(line) {
  try {
    const request = JSON.parse(line);
    return JSON.stringify({ moves: await moves(request.position, request.roll) });
  } catch (error) {
    return JSON.stringify({ error: String(error) });
  }
}

if (isMain) {
  // One request at a time, so that the answers keep their order.
  for await (const line of createInterface({ input: process.stdin })) {
    process.stdout.write((await answer(line)) + "\n");
  }
  process.stdout.write("", () => process.exit()); // the engine's timers may still run
}
