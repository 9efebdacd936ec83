// Tabletop Simulator needs the whole address of each sheet, and only the browser knows where the site is hosted.
document.addEventListener("click", async (event) => {
  const link = event.target.closest?.("a.pr-saved");
  if (!link || !link.protocol.startsWith("http")) return;
  event.preventDefault();
  const whole = (key, value) => (key === "FaceURL" || key === "BackURL" ? new URL(value, link.href).href : value);
  const saved = JSON.parse(await (await fetch(link.href)).text(), whole);
  const copy = document.createElement("a");
  copy.href = URL.createObjectURL(new Blob([JSON.stringify(saved, null, 1)], { type: "application/json" }));
  copy.download = decodeURIComponent(link.pathname.split("/").pop());
  copy.click();
});
