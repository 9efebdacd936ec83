"""Scripts that read, from inside a play page, what it holds for each seat."""

# Gives what each seat has after each pick, in the form of `observed`.
OBSERVED = """picks => {
  const play = document.querySelector("rulecheck-play").playInProgress;
  const { bundle } = play.engine;
  const name = (value, { item, parts, kind, isBool }) =>
    value === null ? null : parts ? value.map((part, at) => name(part, parts[at]))
    : item ? value.map((inner) => name(inner, item))
    : kind ? bundle.kinds[kind].values[value].name : isBool ? value === 1 : value;
  const contents = ({ table }, value) => name(value, table.zone ? { item: table.type } : table.type);
  const bag = (end) => end && [bundle.tables[end.table].name, end.row];
  const told = (notice) => ({
    pick: () => [notice.seat, notice.route.map(bag), notice.subject ?? null, notice.isSeen,
                 notice.label ?? null, notice.type ? name(notice.value, notice.type) : null],
    move: () => [notice.pieces, bag(notice.origin), bag(notice.target)],
    announcement: () => [name(notice.value, notice.type)],
    exposure: () => notice.shown.map(([place, value]) => contents(bundle.things[place], value)),
  })[notice.kind]();
  const counts = play.people.map(() => 0);
  const observed = () => play.people.map((seat) => {
    const onlooker = play.onlookers.get(seat);
    const { picture, notices } = onlooker;
    const entries = bundle.things.map((thing) => {
      const { value, size, isHidden } = picture[thing.place];
      return !isHidden ? contents(thing, value) : thing.table.zone ? Array(size).fill("?") : "?";
    });
    const piles = bundle.things.filter(({ place }) => picture[place].order).map(({ place, table }) =>
      picture[place].order.map((item) => (item === null ? "?" : name(item, table.type))));
    const fresh = notices.slice(counts[seat]).map((notice) => [!!notice.isLate, notice.kind, told(notice)]);
    counts[seat] = notices.length;
    return [entries, piles, fresh, onlooker.asked(play.engine).mover];
  });
  play.replay([]);
  return JSON.stringify(picks.map((pick) => [observed(), play.step(pick)][0]));
}"""

# Gives, for each play, the page as the seat finds it and then with the screen taken; and what its bot picks.
SHOWN = """([seat, plays]) => {
  // With a clock that leaps and no timers, play stays at whichever pause it is put.
  let now = 0;
  [performance.now, window.setTimeout] = [() => (now += 1000), () => 0];
  const element = document.querySelector("rulecheck-play");
  const choose = (name, value) => {
    const select = Object.assign(element.querySelector(`[name="${name}"]`), { value });
    select.dispatchEvent(new Event("change"));
  };
  const seatAll = (own, others) =>
    [...element.playInProgress.seats].map((_, at) => choose(`seat ${at + 1}`, at === seat ? own : others));
  const goTo = (picks) => {
    element.playInProgress.undo = () => element.playInProgress.replay(picks);
    Object.assign(element.querySelector("[name=Undo]"), { disabled: false }).click();
  };
  const takeScreen = () => {
    const button = element.querySelector("[data-handover]");
    if (button) Object.assign(button, { disabled: false }).click();
  };
  const cover = () => dispatchEvent(new Event("pagehide"));
  const html = () => document.documentElement.outerHTML;
  const found = plays.map(() => ({}));
  seatAll("h", "r");
  plays.forEach(({ picks, firstAsked }, at) => {
    goTo(picks);
    cover();
    found[at].covered = html();
    goTo(picks.slice(0, firstAsked));
    takeScreen();
    goTo(picks);
    found[at].alone = html();
  });
  seatAll("h", "h");
  plays.forEach(({ picks, isAsked }, at) => {
    if (!isAsked) return;
    goTo(picks);
    found[at].handedOver = html();
    takeScreen();
    found[at].shared = html();
  });
  seatAll("r", "h");
  const play = element.playInProgress;
  plays.forEach(({ picks, isAsked }, at) => {
    found[at].bot = (isAsked && play.engine.bundle.hasSecrets ? [1, 2, 3, 4] : []).map((seed) => {
      Object.assign(play, { seed }).replay(picks);
      play.stepAlone();
      const place = play.picks.at(-1);
      play.replay(picks);
      const { labels, type } = play.engine.pause;
      const value = play.engine.option(place);
      return labels[value] ?? (Array.isArray(value) && !type.parts ? value.flat(9).sort() : value);
    });
  });
  // Only the lines that differ go back, since whole pages would take long to send.
  const lines = (shown) => JSON.stringify(shown).split("<");
  return found.flatMap((one, at) => {
    if (at % 2) return [];
    const [ours, theirs] = [lines(one), lines(found[at + 1])];
    const first = ours.findIndex((line, place) => line !== theirs[place]);
    const from = (all) => (first < 0 ? "" : all.slice(Math.max(0, first - 3), first + 9).join("<"));
    return [[from(ours), from(theirs)]];
  });
}"""
