// Runs once for each report. A notebook may hold many, so it leaves no names behind.
(() => {
  "use strict";
  const BUTTONS = { Home: "⇤ First", ArrowLeft: "← Back", ArrowRight: "Next →", End: "Last ⇥" };

  function enliven(element) {
    const { shapes, frames } = JSON.parse(element.querySelector("script").textContent);
    const [layer, list, side] = [".frame", "ol", ".side"].map((s) => element.querySelector(s));
    const caption = element.querySelector(".caption").children;
    const steps = [...list.children];
    const last = steps.length - 1;
    let shown = last;

    function show(number) {
      steps[shown].removeAttribute("aria-current");
      shown = Math.max(0, Math.min(last, number));
      const [drawn, ...texts] = frames[shown];
      const step = steps[shown];
      step.setAttribute("aria-current", "step");
      layer.innerHTML = drawn.map((index) => shapes[index]).join("");
      const count = `Step ${list.start + shown} of ${list.start + last}: `;
      [count + step.textContent, ...texts].forEach((text, n) => (caption[n].textContent = text));
      caption[0].className = step.className;
      list.scrollTop = step.offsetTop - list.clientHeight / 2;
    }

    function press(key) {
      show({ Home: 0, ArrowLeft: shown - 1, ArrowRight: shown + 1, End: last }[key]);
    }

    const buttons = Object.entries(BUTTONS).map(([key, label]) => {
      const button = document.createElement("button");
      button.textContent = label;
      button.dataset.key = key;
      button.addEventListener("click", () => press(key));
      return button;
    });
    const nav = document.createElement("nav");
    nav.append(...buttons);
    side.prepend(nav);
    side.insertAdjacentHTML("beforeend", '<div class="keys"><small>Keys: ← → Home End</small></div>');
    steps.forEach((step, number) => step.addEventListener("click", () => show(number)));
    element.classList.add("live");
    element.tabIndex = 0;
    show(last);
    return { element, press, board: element.querySelector("figure") };
  }

  function isOurs(event) {
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
    return isPlain && Object.hasOwn(BUTTONS, event.key);
  }

  // How much of a game is on the screen; for one that is not, minus its distance.
  function inView({ element }) {
    const { top, bottom, height } = element.getBoundingClientRect();
    const seen = Math.min(bottom, innerHeight) - Math.max(top, 0);
    return seen > 0 ? seen / height : seen;
  }

  function stepTheGameInView(event) {
    const open = games.filter(({ element }) => !element.closest("details:not([open])"));
    const hasFocus = ({ element }) => element.contains(document.activeElement);
    const rank = (game) => inView(game) + (hasFocus(game) && inView(game) > 0.5 ? 1 : 0);
    const [game] = open.sort((a, b) => rank(b) - rank(a));
    if (!game || !isOurs(event)) return;
    if (inView(game) <= 0) {
      if (!event.key.startsWith("Arrow")) return; // Home and End then scroll, as on any page
      game.board.scrollIntoView();
    }
    event.preventDefault();
    game.press(event.key);
  }

  function printWhole() {
    const closed = document.querySelectorAll("details:not([open])");
    closed.forEach((details) => (details.open = true));
    addEventListener("afterprint", () => closed.forEach((d) => (d.open = false)), { once: true });
  }

  const games = [...document.querySelectorAll(".rulespec .game:not(.live):has(script)")].map(enliven);
  if (document.body.classList.contains("rulespec")) {
    document.addEventListener("keydown", stepTheGameInView);
    addEventListener("beforeprint", printWhole);
    return;
  }
  // The keys are the notebook's, except while a game has the focus.
  for (const game of games) {
    game.element.addEventListener("keydown", (event) => {
      if (!isOurs(event)) return;
      event.preventDefault();
      event.stopPropagation();
      game.press(event.key);
    });
  }
})();
