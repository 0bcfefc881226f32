// Each turn of a `let` loop has its own binding; a `var` loop has one for all.
const call = (functions) => functions.map((f) => f()).join();
const perTurn = [];
for (let i = 0; i < 3; i++) perTurn.push(() => i);
console.log(call(perTurn)); // expect: 0,1,2

const shared = [];
for (var j = 0; j < 3; j++) shared.push(() => j);
console.log(call(shared)); // expect: 3,3,3

// The initializer sees a binding of its own, and the update runs in the next turn's.
const head = [];
for (let i = 0, first = () => i; i < 2; head.push(() => i), i++) head.push(first);
console.log(call(head)); // expect: 0,1,0,2

const skipped = [];
for (const key of ["a", "b", "c"]) {
  let count = 0;
  skipped.push(() => key + count);
  if (key === "b") continue;
  count++;
}
console.log(call(skipped)); // expect: a1,b0,c1
