// The pages read well without this. It lets a table pick its own numbers, and keeps them from page to page.
(() => {
  // Each game has a folder of its own.
  const key = `rulecheck-settings:${location.pathname.replace(/[^/]*$/, "")}`;

  // A browser may refuse storage. The numbers then hold for one page.
  function recall() {
    try {
      return JSON.parse(localStorage.getItem(key)) ?? {};
    } catch {
      return {};
    }
  }

  function remember(name, value) {
    try {
      localStorage.setItem(key, JSON.stringify({ ...recall(), [name]: value }));
    } catch {}
  }

  function offerSettings(menu) {
    const { usual, choices, values } = JSON.parse(menu.dataset.menu);
    const offered = choices.filter(([name]) => values.some(([names]) => names.includes(name)));
    if (!offered.length) return;
    const selects = new Map();

    function show(wanted) {
      const picked = { ...usual };
      for (const [name, , options] of offered) {
        if (options.some(([value]) => value === wanted[name])) picked[name] = wanted[name];
        selects.get(name).selectedIndex = options.findIndex(([value]) => value === picked[name]);
      }
      for (const span of document.querySelectorAll("span[data-value]")) {
        const [names, cases] = values[span.dataset.value];
        const found = cases.find((row) => names.every((name, at) => row[at] === picked[name]));
        span.textContent = found ? found[names.length] : "?";
      }
      return picked;
    }

    let picked;
    menu.append("Show the numbers for");
    for (const [name, title, options] of offered) {
      const label = document.createElement("label");
      const select = document.createElement("select");
      for (const [, words] of options) select.add(new Option(words));
      select.addEventListener("change", () => {
        picked = show({ ...picked, [name]: options[select.selectedIndex][0] });
        remember(name, picked[name]);
      });
      selects.set(name, select);
      label.append(title, select);
      menu.append(label);
    }
    picked = show(recall());
    // Going back may restore a page that is older than the last pick.
    addEventListener("pageshow", () => (picked = show({ ...picked, ...recall() })));
    menu.parentElement.querySelector("h2")?.before(menu);
    menu.hidden = false;
  }

  const start = () => document.querySelectorAll(".rb-menu[hidden]").forEach(offerSettings);
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
