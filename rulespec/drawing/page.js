"use strict";
const games = [...document.querySelectorAll(".game")].map((element) => {
  const frames = element.querySelectorAll(".frame");
  const steps = element.querySelectorAll("li");
  const last = frames.length - 1;
  let shown = last;

  function show(number) {
    frames[shown].classList.remove("shown");
    steps[shown].removeAttribute("aria-current");
    shown = Math.max(0, Math.min(last, number));
    frames[shown].classList.add("shown");
    steps[shown].setAttribute("aria-current", "step");
    element.querySelector(".now").textContent = `${shown} of ${last}. ${steps[shown].dataset.position}`;
    const list = steps[shown].parentElement;
    list.scrollTop = steps[shown].offsetTop - list.clientHeight / 2;
  }

  function press(key) {
    const number = { Home: 0, ArrowLeft: shown - 1, ArrowRight: shown + 1, End: last }[key];
    if (number !== undefined) show(number);
    return number !== undefined;
  }

  element.querySelectorAll("button").forEach((b) => b.addEventListener("click", () => press(b.dataset.key)));
  steps.forEach((step, number) => step.addEventListener("click", () => show(number)));
  show(last);
  return { element, press };
});

// Keys go to the game that has the focus, or else to the first one in view.
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const game =
    games.find(({ element }) => element.contains(document.activeElement)) ??
    games.find(({ element }) => element.getBoundingClientRect().bottom > 100);
  if (game?.press(event.key)) event.preventDefault();
});
