// Pauses as a script sees them: the gaps between the ticks of a loop that keeps rewriting a big graph.
// `MEGABYTES`, defined above this file, is about the size of the live data.

const BYTES_PER_ACCOUNT = 500;
const ACCOUNTS = Math.floor((MEGABYTES * 2 ** 20) / BYTES_PER_ACCOUNT);
const TICKS = 30_000 + MEGABYTES * 100;
const UPDATES_PER_TICK = 400;

let seed = 1;
function random(bound) {
  seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
  return (seed >>> 4) % bound;
}

const order = (id, amount) => ({ id, amount, lines: [{ sku: id & 1023, count: 1 }, { sku: amount, count: 2 }] });
const account = (id) => ({ id, profile: { age: id & 63, visits: 0 }, recent: order(id, 1), older: order(id, 2), peer: null });

const accounts = [];
for (let id = 0; id < ACCOUNTS; id++) accounts.push(account(id));

// Most orders die at once, one in eight replaces an older one, and some of those move between old objects.
function tick() {
  let total = 0;
  for (let i = 0; i < UPDATES_PER_TICK; i++) {
    const fresh = order(i, random(100));
    tick.last = fresh;
    total += fresh.lines[1].sku;
    if (i % 8 === 0) {
      const owner = accounts[random(ACCOUNTS)];
      owner.older = owner.recent;
      owner.recent = fresh;
      owner.peer = accounts[random(ACCOUNTS)].profile;
    }
  }
  return total;
}

const gaps = new Float64Array(TICKS);
const start = performance.now();
let last = start;
let checksum = 0;
for (let i = 0; i < TICKS; i++) {
  checksum = (checksum + tick()) % 1_000_003;
  const now = performance.now();
  gaps[i] = now - last;
  last = now;
}
for (const { id, recent, older } of accounts) checksum = (checksum + id + recent.amount + older.lines[1].sku) % 1_000_003;

// A pause is a tick that took several times as long as the median one.
gaps.sort();
const pauses = gaps.filter((gap) => gap > 4 * gaps[TICKS >> 1]);
const percentile = (share) => (pauses[Math.ceil(share * pauses.length) - 1] ?? 0).toFixed(1);
const rate = Math.round((TICKS * 1000) / (last - start));
console.log(`${rate} ticks/s, ${pauses.length} pauses, 99% ${percentile(0.99)} ms, longest ${percentile(1)} ms, checksum ${checksum}`);
