// Random replacement in a big old table, amid garbage.
const SLOTS = 1 << 18;
const entry = (key) => ({ key, tags: [key, key + 1], owner: { id: key } });
const table = tabulate(SLOTS, entry);
let serial = 0;

function run() {
  let intact = 0;
  for (let i = 0; i < 50_000; i++) {
    const slot = scramble(serial++) & (SLOTS - 1);
    const fresh = entry(slot);
    if (i % 4 === 0) table[slot] = fresh;
    if (table[slot].owner.id === fresh.tags[0]) intact++;
  }
  return intact;
}

measure(50_000, run, 50_000);
