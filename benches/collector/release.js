// Fills the heap, drops nine objects in ten from all over it, and goes on with light work for `SECONDS`.

function build() {
  const all = [];
  for (let id = 0; id < 3_000_000; id++) all.push({ id, lines: [id, id, id, id], owner: { id } });
  return all;
}

function thinOut(all) {
  for (let i = 0; i < all.length / 10; i++) all[i] = all[10 * i];
  all.length /= 10;
}

const kept = build();
const recent = new Array(16).fill(null);
function workUntil(time) {
  while (performance.now() < time) for (let i = 0; i < 10_000; i++) recent[i & 15] = { i };
}
workUntil(SECONDS * 250);
thinOut(kept);
workUntil(SECONDS * 1000);
if (!kept.every(({ owner }, i) => owner.id === 10 * i)) throw new Error("an object was lost");
