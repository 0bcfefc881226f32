// Imports follow their exporter, and a cycle can call a function that is hoisted but not yet reached.
import greeting, { count, increment } from "./_counter.mjs";
import * as namespace from "./_counter.mjs";

export function early() { return "hoisted"; }
console.log(greeting); // expect: hoisted

let seen = 0;
for (let i = 0; i < 300; i++) {
  if (i === 200) increment();
  seen += count;
}
console.log(seen); // expect: 100

console.log(Object.keys(namespace).join(), await namespace.count); // expect: count,default,increment 1
