// Stops the page around the table from taking a player away from it.

/** The theme turns to the next or the previous page at these. */
const PAGING_KEYS = ["n", "p", ".", ","];

export function guardPage() {
  const holdBack = (event) => {
    if (PAGING_KEYS.includes(event.key) && !event.target.matches?.("input[type=text]")) event.stopPropagation();
  };
  addEventListener("keydown", holdBack, { capture: true });
  // Following a link within the page, such as "Skip to content", would replace the address that holds the play.
  addEventListener("click", (event) => {
    const address = event.target.closest?.("a[href^='#']")?.getAttribute("href");
    const target = address && document.getElementById(decodeURIComponent(address.slice(1)));
    if (!target) return;
    event.preventDefault();
    target.tabIndex = -1;
    target.focus();
  });
}
