// Each shortcut for plain arrays must notice what makes an array special.
const ring = ["a"];
ring.push(["b", ring], "c");
console.log(ring.join("|"), String(ring), ring.toLocaleString());
// expect: a|b,|c a,b,,c a,b,,c
const faulty = [{ toString() { throw new Error(); } }];
try {
  faulty.join();
} catch {}
faulty[0] = "again";
console.log(faulty.join());
// expect: again

console.log([1.5, 2 * 0.5, -0].indexOf(1), [1.5, -0].indexOf(0), [0].indexOf(-0), [NaN].indexOf(NaN), [NaN].includes(NaN));
// expect: 1 1 0 -1 true
console.log([, 1].includes(undefined), [, 1].indexOf(undefined), ["ab", 2n].indexOf("a".concat("b")), [2n].includes(2n));
// expect: true -1 0 true
console.log(Object.keys([1, , 3, ,].map((x) => x)).join(), [1, , 3, ,].map((x) => x).length);
// expect: 0,2 4

const shrinking = [1, 2, 3, 4];
const start = { valueOf: () => ((shrinking.length = 1), 0) };
console.log(JSON.stringify(shrinking.slice(start)));
// expect: [1,null,null,null]

const far = [];
far[5000] = 1;
console.log(far.concat([2], 3).length, far.slice(4999).length, far.flat().join());
// expect: 5003 2 1

Array.prototype[1] = "inherited";
console.log([0, , 2].slice().hasOwnProperty(1), [0, , 2].indexOf("inherited"), [0, ,].pop(), [0, , 2].join());
// expect: true 1 inherited 0,inherited,2
Array.prototype.length = 0;

Object.prototype[Symbol.isConcatSpreadable] = false;
console.log([1, 2].concat([3, 4]).length);
// expect: 2
delete Object.prototype[Symbol.isConcatSpreadable];

class Marked extends Array {}
Array.prototype.constructor = Marked;
console.log([1].map((x) => x) instanceof Marked, [1].slice() instanceof Marked, [1].toSorted() instanceof Marked);
// expect: true true false
