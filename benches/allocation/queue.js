// A linked queue in which every entry outlives a few megabytes of others.
let head = { value: 0, payload: [0, 0], next: null };
let tail = head;
const push = (value) => (tail = tail.next = { value, payload: [value, value], next: null });
for (let i = 1; i < 50_000; i++) push(i);

function run() {
  let sum = 0;
  for (let i = 0; i < 50_000; i++) {
    sum += head.payload[1];
    push(head.value);
    head = head.next;
  }
  return sum;
}

measure(50_000, run, 1_249_975_000);
