// Fetches a bundle: the module for one configuration, with the names and looks of what is in it.
// Bundles come as scripts, because a page that is opened from a folder may not fetch anything else.

const bundles = new Map();

export function loadBundle(address) {
  if (!bundles.has(address)) {
    const arriving = new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: address });
      script.onload = () => resolve(script.bundle);
      script.onerror = () => {
        bundles.delete(address);
        reject(new Error("The game's files could not be loaded."));
      };
      document.head.append(script);
    });
    bundles.set(address, arriving.then(unpack));
  }
  return bundles.get(address);
}

function unzipped(text) {
  const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function unpack(bundle) {
  try {
    bundle.module = await WebAssembly.compile(await unzipped(bundle.module).arrayBuffer());
    bundle.outline &&= await unzipped(bundle.outline).json();
  } catch (cause) {
    throw new Error("This browser cannot run the game. It needs WebAssembly with tail calls.", { cause });
  }
  for (const kind of Object.values(bundle.kinds).filter(({ form }) => form === "copy")) {
    kind.values = kind.places.flatMap(([name, label]) =>
      bundle.kinds[kind.cards].values.map((card) => ({ ...card, name: `${card.name} (${name})`, label: `${card.label} (${label})` })),
    );
  }
  // A thing is one entry of a table or one bag of a zone: it is seen or hidden as a whole.
  bundle.things = bundle.tables.flatMap((table) =>
    Array.from({ length: table.rows }, (_, row) => {
      const indices = indicesOf(table, row);
      const owner = indices.find(({ type }) => type.kind === "Player")?.value ?? null;
      return { table, row, indices, owner };
    }),
  );
  bundle.things.forEach((thing, place) => {
    thing.place = place;
    thing.table.first ??= place;
  });
  return bundle;
}

export function indicesOf(table, row) {
  const indices = [];
  for (const { type, values } of table.axes.toReversed()) {
    indices.unshift({ type, value: values[row % values.length] });
    row = Math.floor(row / values.length);
  }
  return indices;
}
