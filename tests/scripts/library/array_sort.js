const numbers = Array.from({ length: 300 }, (_, i) => (i * 7919) % 300);
console.log(numbers.toSorted((a, b) => a - b).every((value, index) => value === index));
// expect: true

const records = numbers.map((value, index) => ({ group: value % 5, index })).sort((a, b) => a.group - b.group);
console.log(records.every((it, i) => i === 0 || records[i - 1].group < it.group || records[i - 1].index < it.index));
// expect: true

// Comparators that are not consistent lose nothing, and on short arrays give what V8 gives.
let turn = 0;
console.log(numbers.toSorted(() => (turn++ % 3) - 1).sort((a, b) => a - b).every((value, index) => value === index));
// expect: true
console.log([3, 1, 2].sort((a, b) => a > b).join(), [3, 1, 2].sort(() => -1).join());
// expect: 3,1,2 2,1,3
console.log([5, 2, 8, 1, 9, 3].sort((a, b) => (a % 2 ? -1 : 1)).join());
// expect: 3,9,1,5,2,8

const emptied = [3, 2, 1];
console.log(emptied.sort((a, b) => ((emptied.length = 0), a - b)).join());
// expect: 1,2,3
const kept = [3, 2, 1];
try {
  kept.sort(() => { throw new Error(); });
} catch {}
console.log(kept.join());
// expect: 3,2,1

console.log(JSON.stringify([10, 9, undefined, , 1, "b", null].sort()));
// expect: [1,10,9,"b",null,null,null]
console.log(JSON.stringify(["prefix-long-b", "prefix-long-a", "a\0", "a", "", "é", "prefix-l"].sort()));
// expect: ["","a","a\u0000","prefix-l","prefix-long-a","prefix-long-b","é"]
console.log(escape(["\uffff", "\u{10000}", "abcdé", "abcd\u0100", "abcd"].sort().join(" ")));
// expect: abcd%20abcd%E9%20abcd%u0100%20%uD800%uDC00%20%uFFFF
