// Steady short-lived allocation beside old data that should make no difference to it.
// `OBJECTS` and `ELEMENTS`, defined above this file, are the sizes of a linked list and of an array that is written now
// and then.

let list = null;
for (let i = 0; i < OBJECTS; i++) list = { value: i, next: list };
const huge = [null];
while (huge.length < ELEMENTS) huge.push(null);

const recent = new Array(16).fill(null);
for (let i = 0; i < 100_000_000; i++) {
  recent[i & 15] = { x: i, y: 1 };
  if (i % 10_000 === 0) huge[(i * 7919) % huge.length] = recent[i & 15];
}

let links = 0;
for (let link = list; link?.value === OBJECTS - 1 - links; link = link.next) links++;
if (links !== OBJECTS) throw new Error(`${links} links are left`);
