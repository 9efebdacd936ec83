// Fetches a kit: the module for one configuration, with the names and looks of what is in it.
// Kits come as scripts, because a page that is opened from a folder may not fetch anything else.

const kits = new Map();

export function loadKit(address) {
  if (!kits.has(address)) {
    const arriving = new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: address });
      script.onload = () => resolve(script.kit);
      script.onerror = () => {
        kits.delete(address);
        reject(new Error("The game's files could not be loaded."));
      };
      document.head.append(script);
    });
    kits.set(address, arriving.then(unpack));
  }
  return kits.get(address);
}

async function unpack(kit) {
  const packed = Uint8Array.from(atob(kit.module), (letter) => letter.charCodeAt(0));
  try {
    const bytes = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    kit.module = await WebAssembly.compile(await new Response(bytes).arrayBuffer());
  } catch (cause) {
    throw new Error("This browser cannot run the game. It needs WebAssembly with tail calls.", { cause });
  }
  // A thing is one entry of a table or one bag of a zone: it is seen or hidden as a whole.
  kit.things = kit.tables.flatMap((table) =>
    Array.from({ length: table.rows }, (_, row) => {
      const indices = indicesOf(table, row);
      const owner = indices.find(({ type }) => type.kind === "Player")?.value ?? null;
      return { table, row, indices, owner };
    }),
  );
  kit.things.forEach((thing, place) => (thing.place = place));
  return kit;
}

export function indicesOf(table, row) {
  const indices = [];
  for (const { type, low, count } of table.axes.toReversed()) {
    indices.unshift({ type, value: low + (row % count) });
    row = Math.floor(row / count);
  }
  return indices;
}
