// The last screen. The server says which outcome it is, as it does in the payment list.
function endingWords() {
  if (!screen.outcome) return ["", ""];
  const onProlific = /[?&]prolific_pid=/i.test(location.search);
  const ask = words(onProlific ? "ending.ask_on_prolific" : "ending.ask");
  const name = screen.outcome === "ran_out" && !screen.completed ? "none_open" : screen.outcome;
  const text = [
    name !== "finished" && words(`ending.${name}_text`, { ask }),
    screen.answered && words("ending.saved", { count: screen.answered }),
    screen.completed && screen.checks && words("ending.checks", { count: screen.checks }),
  ];
  return [words(`ending.${name}`), text.filter(Boolean).join(" ")];
}

function drawEnding() {
  const [title, text] = endingWords();
  $("ending-title").textContent = title;
  $("ending-text").textContent = text;
  show($("code-line"), screen.code);
  $("code-name").textContent = words(screen.completed ? "ending.completion_code" : "ending.other_code");
  $("code").textContent = screen.code ?? "";
  show($("return"), screen.link);
  if (screen.link) {
    $("return").href = screen.link;
    $("return").textContent = words($("return").hostname.endsWith(".prolific.com") ? "ending.return_to_prolific" : "page.continue");
  }
  show($("undo-note"), screen.undo);
  $("undo-note").textContent = words(screen.earned ? "ending.undo_keeps" : "ending.undo_reopens");
}
