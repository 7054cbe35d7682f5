// An adapter for an engine in JavaScript. Copy it, and put your own engine into `moves`.
//
//     rulespec oracle export classic --lang javascript -o rules.js
//     rulespec conform classic -- node template.js

const readline = require("node:readline");
const rules = require("./rules.js"); // stands in for your engine

// Set your engine to the position, and play each legal move on a copy of it.
//
// position: {pieces: [[0, 0, 5, 41], ...], turn: 0}. A piece's number is its progress: 0 in the
// yard, 1 on its own start field, and so on into the goal. Counters such as `sixes` stand beside.
// Return [{from: 5, to: 8, next: position}, ...], with null twice for a forced pass, and [] if
// the game is over.
function moves(position, roll) {
  return rules.moves(position, roll);
}

function serve() {
  console.log = console.info = console.debug = console.error; // standard output is for the answers
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    let answer;
    try {
      const request = JSON.parse(line);
      answer = { moves: moves(request.position, request.roll) };
    } catch (error) {
      answer = { error: String(error) };
    }
    process.stdout.write(JSON.stringify(answer) + "\n");
  });
}

module.exports = { moves }; // for unit tests
if (require.main === module) serve();
