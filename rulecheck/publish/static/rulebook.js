// The rulebook reads well without this. It lets a table pick its own numbers, and unfolds lists for printing.
(() => {
  function offerSettings(menu) {
    const { usual, choices } = JSON.parse(menu.dataset.menu);
    const values = [...document.querySelectorAll(".rb-value")].map((span) => [span, ...JSON.parse(span.dataset.cases)]);
    const picked = new Map(Object.entries(usual));
    const offered = choices.filter(([name]) => values.some(([, names]) => names.includes(name)));
    if (!offered.length) return;
    menu.append("Show the numbers for");
    for (const [name, title, options] of offered) {
      const label = document.createElement("label");
      const select = document.createElement("select");
      for (const [value, words] of options) select.add(new Option(words, "", false, value === picked.get(name)));
      select.addEventListener("change", () => {
        picked.set(name, options[select.selectedIndex][0]);
        for (const [span, names, cases] of values) {
          const found = cases.find((row) => names.every((setting, at) => row[at] === picked.get(setting)));
          span.textContent = found ? found[names.length] : "?";
        }
      });
      label.append(title, select);
      menu.append(label);
    }
    menu.hidden = false;
  }

  const start = () => document.querySelectorAll(".rb-menu[hidden]").forEach(offerSettings);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();

  addEventListener("beforeprint", () => {
    const folded = document.querySelectorAll("details.rb-printed:not([open])");
    folded.forEach((details) => (details.open = true));
    addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
  });
})();
